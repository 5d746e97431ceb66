package config

// Serve is the table [serve]. A key that has no field here is an error with its line.
type Serve struct{}
