package paimon_test

import (
	"context"
	"os"
	"regexp"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/s3test"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon"
)

func TestFaultsOnS3(t *testing.T) {
	bucket := s3test.New(t)
	location := bucket.Upload("compacted", os.DirFS(ours("compacted")))
	// A single broken connection is tried again, so only a server that is gone may fail a query.
	silent := regexp.MustCompile(`s3://.* sent nothing for 500ms: check the endpoint and the network, or raise \?timeout=`)
	faulttest.Sweep(t, faulttest.Subject{
		URL: bucket.Endpoint, Clear: silent, Slow: silent,
		Open: func(endpoint string) (connector.Source, error) {
			return paimon.New(location + "?timeout=500ms&endpoint=" + endpoint), nil
		},
		Query: func(ctx context.Context, session connector.Session) ([]string, error) {
			scan, err := session.Table(ctx, connector.TableRequest{Table: connector.TableName{Name: "compacted"}})
			if err != nil {
				return nil, err
			}
			scan.Describe()
			return scantest.Read(ctx, scan, new(connector.Meter))
		},
	})
}
