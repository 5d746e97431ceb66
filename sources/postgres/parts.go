package postgres

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// Processes that read parts of one table agree on its blocks only if they share a
// snapshot, or if nothing writes to it.
const (
	snapshotSetting    = "postgres.snapshot"
	splitBlocksSetting = "postgres.split_blocks"

	splitAdvice = ", and an UPDATE could move a row between ranges of its blocks: set " + snapshotSetting +
		", or " + splitBlocksSetting + " if nothing writes to it"
)

var (
	snapshotName    = regexp.MustCompile(`^[0-9A-F]+(-[0-9A-F]+){1,2}$`)
	errSnapshotGone = errors.New("PostgreSQL cannot import the snapshot that " + snapshotSetting +
		" names: keep the transaction that exported it open, in the same database, until the last read has ended")
)

var sharingSettings = []connector.Setting{
	{Name: snapshotSetting, Check: func(value string) error {
		if value != "" && !snapshotName.MatchString(value) {
			return errors.New("it takes what pg_export_snapshot() returns, such as '00000003-0000001B-1'")
		}
		return nil
	}},
	{Name: splitBlocksSetting, Default: "false", Check: func(value string) error {
		if !strings.EqualFold(value, "true") && !strings.EqualFold(value, "false") {
			return errors.New("it is true or false")
		}
		return nil
	}},
}

func (s *session) share(settings map[string]string) {
	s.snapshot = settings[snapshotSetting]
	s.snapshotIsGiven = s.snapshot != ""
	s.rowsStay = s.snapshotIsGiven || strings.EqualFold(settings[splitBlocksSetting], "true")
}

func (s *session) Resume(ctx context.Context, req connector.ResumeRequest) (connector.Scan, error) {
	return sqldb.Resume(ctx, s, req)
}
