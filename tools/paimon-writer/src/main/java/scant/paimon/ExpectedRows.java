package scant.paimon;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;

/** Saves what Java Paimon reads from a table, as one JSON object a row. */
final class ExpectedRows {
    private ExpectedRows() {}

    static void save(Table table, Path file) throws Exception {
        save(table, table.rowType(), file);
    }

    static void save(Table table, RowType columns, Path file) throws Exception {
        List<String> lines = new ArrayList<>();
        ReadBuilder read = table.newReadBuilder().withReadType(columns);
        read.newRead().createReader(read.newScan().plan()).forEachRemaining(row -> lines.add(json(row, columns)));
        Files.write(file, lines);
    }

    static String json(Object value, DataType type) {
        if (value == null) {
            return "null";
        }
        return switch (type.getTypeRoot()) {
            case FLOAT, DOUBLE -> Double.isFinite(((Number) value).doubleValue()) ? value.toString() : quote(value);
            case DECIMAL -> quote(((Decimal) value).toBigDecimal().toPlainString());
            case CHAR, VARCHAR -> quote(value);
            case BINARY, VARBINARY -> quote(HexFormat.of().formatHex((byte[]) value));
            case DATE -> quote(LocalDate.ofEpochDay((int) value));
            case TIME_WITHOUT_TIME_ZONE ->
                    quote(DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay((int) value * 1_000_000L)));
            case TIMESTAMP_WITHOUT_TIME_ZONE -> quote(iso((Timestamp) value));
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> quote(iso((Timestamp) value) + "Z");
            case ARRAY -> list(((InternalArray) value).size(),
                    i -> element((InternalArray) value, i, ((ArrayType) type).getElementType()));
            case MAP -> map((InternalMap) value, ((MapType) type).getKeyType(), ((MapType) type).getValueType());
            case MULTISET -> map((InternalMap) value, ((MultisetType) type).getElementType(), DataTypes.INT());
            case ROW -> object((InternalRow) value, (RowType) type);
            default -> value.toString();
        };
    }

    private static String iso(Timestamp value) {
        return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(value.toLocalDateTime());
    }

    private static String object(InternalRow row, RowType type) {
        StringJoiner text = new StringJoiner(",", "{", "}");
        for (int i = 0; i < type.getFieldCount(); i++) {
            DataType field = type.getTypeAt(i);
            text.add(quote(type.getFieldNames().get(i)) + ":" + json(InternalRowUtils.get(row, i, field), field));
        }
        return text.toString();
    }

    private static String map(InternalMap map, DataType key, DataType value) {
        return list(map.size(),
                i -> "[" + element(map.keyArray(), i, key) + "," + element(map.valueArray(), i, value) + "]");
    }

    private static String element(InternalArray array, int i, DataType type) {
        return json(InternalRowUtils.get(array, i, type), type);
    }

    private static String list(int size, IntFunction<String> item) {
        return IntStream.range(0, size).mapToObj(item).collect(Collectors.joining(",", "[", "]"));
    }

    private static String quote(Object value) {
        StringBuilder text = new StringBuilder("\"");
        for (char c : value.toString().toCharArray()) {
            text.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : c);
        }
        return text.append('"').toString();
    }
}
