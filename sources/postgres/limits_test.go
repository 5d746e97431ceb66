package postgres_test

import (
	"testing"

	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

func TestWhateverIsAcceptedIsWithinTheLimits(t *testing.T) {
	sqltest.CheckLimits(t, begin(t, pgtest.Database(t, sqltest.LimitsSetup...)))
}
