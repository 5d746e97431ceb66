package sqldb

import (
	"context"

	"github.com/scant-sql/scant/connector"
)

func (s *scan) Partitions(context.Context) ([]connector.Partition, error) {
	statement, err := s.statement("")
	if err != nil {
		return nil, err
	}
	return []connector.Partition{partition{s.database, statement, s.Schema()}}, nil
}
