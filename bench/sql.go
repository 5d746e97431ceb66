package main

var sqlWorkloads = []workload{{"join", sampledJoin}}
