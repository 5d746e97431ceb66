package pgwire

import (
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// codecs are pooled because a Map caches its plans without a lock.
var codecs = sync.Pool{New: func() any { return pgtype.NewMap() }}

func withCodecs[T any](use func(*pgtype.Map) (T, error)) (value T, err error) {
	m := codecs.Get().(*pgtype.Map)
	defer func() {
		if recover() != nil { // pgtype is written for a server's bytes, and trusts some lengths.
			err = fmt.Errorf("it is cut short")
			return
		}
		codecs.Put(m)
	}()
	return use(m)
}

func typeName(oid uint32) string {
	name, _ := withCodecs(func(m *pgtype.Map) (string, error) {
		if typ, ok := m.TypeForOID(oid); ok {
			return typ.Name, nil
		}
		return fmt.Sprint(oid), nil
	})
	return name
}

// binaryToText turns a value's binary form into its text form.
func binaryToText(oid uint32, data []byte) (string, error) {
	if size := typeSize(oid); size > 0 && oid != pgtype.NameOID && len(data) != int(size) {
		return "", Errorf(codeBadBinary, "a binary %s has %d bytes, not %d", typeName(oid), size, len(data))
	}
	switch oid {
	case 0, pgtype.TextOID, pgtype.VarcharOID, pgtype.BPCharOID, pgtype.NameOID, pgtype.QCharOID, pgtype.JSONOID:
		return string(data), nil
	case pgtype.DateOID:
		days := int64(int32(network.Uint32(data)))
		if days == math.MaxInt32 || days == math.MinInt32 {
			return string(appendInfinity(nil, days)), nil
		}
		return string(appendEra(appendDay(nil, time.Unix((days+epochDays)*secondsPerDay, 0).UTC()))), nil
	case pgtype.TimestampOID, pgtype.TimestamptzOID:
		micros := int64(network.Uint64(data))
		if micros == math.MaxInt64 || micros == math.MinInt64 {
			return string(appendInfinity(nil, micros)), nil
		}
		return string(appendTimestamp(nil, time.Unix(micros/1e6+epochMicros/1e6, micros%1e6*1000).UTC(), true)), nil
	case pgtype.TimetzOID:
		if micros := network.Uint64(data); micros <= secondsPerDay*1e6 {
			return string(appendOffset(appendClock(nil, int64(micros)), -int64(int32(network.Uint32(data[8:]))))), nil
		}
		return "", Errorf(codeBadBinary, "it is not a time of day")
	case pgtype.NumericOID:
		if len(data) == 8 && network.Uint16(data) == 0 && network.Uint16(data[4:]) == 0 { // pgtype drops a zero's scale.
			return "0." + strings.Repeat("0", min(38, int(network.Uint16(data[6:])))), nil
		}
	case pgtype.IntervalOID:
		return fmt.Sprintf("%d months %d days %d microseconds", int32(network.Uint32(data[12:])), int32(network.Uint32(data[8:])), int64(network.Uint64(data))), nil
	}
	text, err := withCodecs(func(m *pgtype.Map) (string, error) {
		typ, ok := m.TypeForOID(oid)
		if !ok {
			return "", fmt.Errorf("that type is not known here, so send it as text")
		}
		value, err := typ.Codec.DecodeDatabaseSQLValue(m, oid, pgtype.BinaryFormatCode, data)
		if bytes, ok := value.([]byte); ok {
			return string(bytes), err
		}
		return fmt.Sprint(value), err
	})
	if err != nil {
		return "", Errorf(codeBadBinary, "it is not a binary %s: %v", typeName(oid), err)
	}
	return text, nil
}
