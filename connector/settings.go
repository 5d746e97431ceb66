package connector

// Configurable is a Source with settings, which users change with SET or --set.
// Each query gets the values of its connection in [Query].Settings.
type Configurable interface {
	Settings() []Setting
}

// Setting is one of a source's settings.
type Setting struct {
	// Name is in lower case and holds a dot, as in "python.timeout". All attached
	// sources that declare a name share its value.
	Name    string
	Default string
	// Check returns an error that says what the setting takes, if it is not value.
	Check func(value string) error
}
