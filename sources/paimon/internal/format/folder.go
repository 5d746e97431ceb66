package format

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// defaultPartitionName is what a folder's name has in place of a NULL or blank value, unless an option says otherwise.
const defaultPartitionName = "__DEFAULT_PARTITION__"

// BucketFolder returns the folder of a bucket's files.
func BucketFolder(partitionFolder string, bucket int) string {
	return path.Join(partitionFolder, "bucket-"+strconv.Itoa(bucket))
}

// PartitionFolder returns the folder of a partition's buckets, relative to the table.
// Names are built from values and never parsed: several values share one name.
func (s *Schema) PartitionFolder(partition []any) string {
	legacy := !strings.EqualFold(s.Options["partition.legacy-name"], "false")
	blank, isSet := s.Options["partition.default-name"]
	if !isSet {
		blank = defaultPartitionName
	}

	names := []string{s.Options["data-file.path-directory"]}
	for i, field := range s.Select(s.PartitionColumns()) {
		text := partitionText(partition[i], field.Type, legacy)
		if IsBlank([]byte(text)) {
			text = blank
		}
		names = append(names, escape(field.Name)+"="+escape(text))
	}
	return path.Join(names...)
}

func partitionText(value any, typ Type, legacy bool) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []byte:
		return string(value)
	case float64:
		if typ.Kind == Float {
			return FloatText(value, 32)
		}
		return FloatText(value, 64)
	case decimal128.Num:
		return value.ToString(int32(typ.Scale))
	case time.Time:
		if legacy {
			return javaDateTime(value)
		}
		return value.Format(strings.TrimSuffix(time.DateTime+"."+strings.Repeat("0", typ.Precision), "."))
	case int64:
		if !legacy && typ.Kind == Date {
			return time.Unix(value*24*60*60, 0).UTC().Format(time.DateOnly)
		}
		if !legacy && typ.Kind == Time {
			return timeOfDay(value, typ.Precision)
		}
	}
	return fmt.Sprint(value)
}

func timeOfDay(millis int64, precision int) string {
	text := time.UnixMilli(millis).UTC().Format(time.TimeOnly)
	if precision == 0 {
		return text
	}
	fraction := strings.TrimRight(fmt.Sprintf("%03d", millis%1000), "0")
	if fraction == "" {
		fraction = "0"
	}
	return text + "." + fraction[:min(precision, len(fraction))]
}

func escape(text string) string {
	var escaped strings.Builder
	for _, b := range []byte(text) {
		if b < 0x20 || b == 0x7f || strings.IndexByte(`"#%'*/:=?\{}[]^`, b) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}
