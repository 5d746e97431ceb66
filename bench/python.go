package main

var pythonWorkloads = []workload{
	{"python-cold", pythonCold},
	{"python-tuples", pythonTuples},
	{"python-batches", pythonBatches},
	{"python-stored", pythonStored},
}
