package mysql_test

import (
	"testing"

	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

func TestWhateverIsAcceptedIsWithinTheLimits(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server mysqltest.Server) {
		sqltest.CheckLimits(t, begin(t, server.Database(t, sqltest.LimitsSetup...).URL))
	})
}
