package scant.paimon;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeJsonParser;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.types.RowKind;

/**
 * Writes a warehouse of the tables that its arguments describe in JSON, as internal/querygen makes it.
 *
 * <p>A row is its kind, such as "+I", and then its values as text. The first commits, as many as
 * "compacted" says, are compacted as they are written.
 */
final class GivenTables {
    private static final Map<String, String> COMPACTING =
            Map.of("write-only", "false", "num-sorted-run.compaction-trigger", "2");

    private GivenTables() {}

    public static void main(String[] args) throws Exception {
        Path folder = Arguments.newFolder(Arrays.copyOf(args, Math.min(args.length, 2)), "GivenTables DIR TABLE...");
        for (String json : Arrays.copyOfRange(args, 1, args.length)) {
            JsonNode given = new ObjectMapper().readTree(json);
            write(folder.resolve("default.db").resolve(given.get("name").asText()), given);
        }
    }

    private static void write(Path folder, JsonNode given) throws Exception {
        Schema.Builder schema = Schema.newBuilder()
                .primaryKey(texts(given.get("keys")))
                .partitionKeys(texts(given.get("partitionKeys")));
        given.get("options").fields().forEachRemaining(option -> schema.option(option.getKey(), option.getValue().asText()));
        List<DataType> types = new ArrayList<>();
        for (JsonNode column : given.get("columns")) {
            types.add(DataTypeJsonParser.parseDataType(column.get(1)));
            schema.column(column.get(0).asText(), types.get(types.size() - 1));
        }
        FileStoreTable table = new TableWriter(folder, schema).table();

        int compacted = given.get("compacted").asInt();
        for (JsonNode commit : given.get("commits")) {
            List<GenericRow> rows = new ArrayList<>();
            commit.forEach(row -> rows.add(row(row, types)));
            Commits.write(compacted-- > 0 ? table.copy(COMPACTING) : table, rows);
        }
    }

    private static List<String> texts(JsonNode array) {
        List<String> texts = new ArrayList<>();
        array.forEach(item -> texts.add(item.asText()));
        return texts;
    }

    private static GenericRow row(JsonNode given, List<DataType> types) {
        GenericRow row = new GenericRow(RowKind.fromShortString(given.get(0).asText()), types.size());
        for (int i = 0; i < types.size(); i++) {
            JsonNode value = given.get(i + 1);
            row.setField(i, value.isNull() ? null : value(value.asText(), types.get(i)));
        }
        return row;
    }

    private static Object value(String text, DataType type) {
        if (type instanceof DecimalType decimal) {
            return Decimal.fromBigDecimal(new BigDecimal(text), decimal.getPrecision(), decimal.getScale());
        }
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> text.equals("1");
            case TINYINT -> Byte.valueOf(text);
            case SMALLINT -> Short.valueOf(text);
            case INTEGER -> Integer.valueOf(text);
            case BIGINT -> Long.valueOf(text);
            case FLOAT -> Float.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case VARCHAR -> BinaryString.fromString(text);
            case VARBINARY -> HexFormat.of().parseHex(text);
            case DATE -> (int) LocalDate.parse(text).toEpochDay();
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    Timestamp.fromLocalDateTime(LocalDateTime.parse(text.replace(' ', 'T')));
            default -> throw new IllegalArgumentException("cannot read a value of " + type);
        };
    }
}
