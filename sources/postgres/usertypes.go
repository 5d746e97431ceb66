package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// firstUserOID is the lowest OID of an object that does not come with the server.
const firstUserOID = 16384

// userTypesSQL takes a list of types, and adds those that the domains among them rest on.
const userTypesSQL = `WITH RECURSIVE wanted(oid) AS (
  SELECT pg_catalog.unnest($1::text::oid[])
  UNION SELECT t.typbasetype FROM pg_catalog.pg_type t JOIN wanted ON t.oid = wanted.oid)
SELECT t.oid, t.typtype::text, t.typname, t.typbasetype, t.typtypmod, t.typndims,
  ARRAY(SELECT e.enumlabel::text FROM pg_catalog.pg_enum e WHERE e.enumtypid = t.oid)
FROM pg_catalog.pg_type t JOIN wanted ON t.oid = wanted.oid`

// userType is a row of pg_type.
type userType struct {
	OID        uint32
	Kind, Name string
	// The next three describe what a domain rests on.
	Base                 uint32
	Modifier, Dimensions int32
	Labels               []string
}

// userTypes holds types by OID.
type userTypes map[uint32]userType

// readUserTypes looks up the columns' types that are not built in.
func readUserTypes(ctx context.Context, conn *pgx.Conn, entries []*entry) (userTypes, error) {
	var oids []string
	for _, e := range entries {
		for _, column := range e.relation.columns {
			if column.oid >= firstUserOID {
				oids = append(oids, fmt.Sprint(column.oid))
			}
		}
	}
	if len(oids) == 0 {
		return nil, nil
	}
	rows, _ := conn.Query(ctx, userTypesSQL, "{"+strings.Join(oids, ",")+"}") // The rows carry the error.
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[userType])
	types := userTypes{}
	for _, t := range found {
		types[t.OID] = t
	}
	return types, err
}

// resolve replaces a domain by its base type, and recognises enums and citext.
func (types userTypes) resolve(d declaration) declaration {
	for d.oid >= firstUserOID {
		t := types[d.oid]
		if t.Kind != "d" {
			d.citext = t.Kind == "b" && t.Name == "citext"
			if !d.inDomain { // PostgreSQL finds no = for a domain over an enum.
				d.labels = t.Labels
			}
			break
		}
		d.oid, d.modifier, d.dimensions, d.inDomain = t.Base, t.Modifier, t.Dimensions, true
	}
	return d
}
