package sqlite

import (
	"strings"
	"testing"

	"github.com/scant-sql/scant/sources/internal/sqltest"
)

func TestWhateverIsAcceptedIsWithinTheLimits(t *testing.T) {
	sqltest.CheckLimits(t, begin(t, strings.Join(sqltest.LimitsSetup, ";")))
}
