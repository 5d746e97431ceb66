package config

// Serve is the table [serve]. A key that has no field here is an error with its line.
type Serve struct {
	Listen         string `toml:"listen"`
	Metrics        string `toml:"metrics"`
	TLSCertificate string `toml:"tls_certificate"`
	TLSKey         string `toml:"tls_key"`
	// Folders are those of the user scant.
	Folders []string `toml:"folders"`
	// PythonOptions has the options that clients may pass, under "source" or "source.table".
	PythonOptions map[string][]string `toml:"python_options"`
	Users         map[string]User     `toml:"users"`

	MaxConnections      *int `toml:"max_connections"`
	MaxQueries          *int `toml:"max_queries"`
	MaxQueriesPerSource *int `toml:"max_queries_per_source"`
	MaxMessageSize      *int `toml:"max_message_size"`

	QueryTimeout string `toml:"query_timeout"`
	QueueTimeout string `toml:"queue_timeout"`
	IdleTimeout  string `toml:"idle_timeout"`
	AuthTimeout  string `toml:"auth_timeout"`
	DrainTimeout string `toml:"drain_timeout"`
}

// User is a table [serve.users.NAME].
type User struct {
	PasswordHash string   `toml:"password_hash"`
	Sources      []string `toml:"sources"`
	Folders      []string `toml:"folders"`
}
