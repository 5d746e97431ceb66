package rig

import (
	"fmt"

	"github.com/scant-sql/scant/internal/sqltext"
)

// A Layout says where the tables are that queries name.
type Layout struct {
	// Keys gives an integer column for each table in the source, by which a peer may partition it.
	Keys map[string]string `json:"keys"`
	// Files gives the path of each Parquet or CSV table.
	Files map[string]string `json:"files"`
}

// Use makes a layout's tables known by their bare names.
func (s *Session) Use(layout Layout) error {
	var views []string
	for name := range layout.Keys {
		views = append(views, fmt.Sprintf("CREATE OR REPLACE VIEW %[1]s AS FROM src.%[1]s", name))
	}
	for name, path := range layout.Files {
		views = append(views, fmt.Sprintf("CREATE OR REPLACE VIEW %s AS FROM %s", name, sqltext.QuoteString(path)))
	}
	return s.Exec(views...)
}
