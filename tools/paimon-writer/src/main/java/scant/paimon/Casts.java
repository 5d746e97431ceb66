package scant.paimon;

import static org.apache.paimon.data.BinaryString.fromString;
import static org.apache.paimon.types.DataTypeFamily.*;
import static org.apache.paimon.types.DataTypeRoot.*;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.paimon.casting.CastExecutors;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeCasts;
import org.apache.paimon.types.DataTypeChecks;

/** A table with a column for each change of type that Paimon allows and Scant reads. */
final class Casts {
    private static final int ROWS = 60;

    private Casts() {}

    /** Leaves out only the casts that depend on the JVM's time zone. */
    static boolean isRead(DataType from, DataType to) {
        boolean needsZone = from.is(TIMESTAMP_WITH_LOCAL_TIME_ZONE) != to.is(TIMESTAMP_WITH_LOCAL_TIME_ZONE)
                && !to.is(INTEGER_NUMERIC);
        return from.is(PREDEFINED) && !from.equals(to) && !needsZone
                && DataTypeCasts.supportsCast(from, to, true) && CastExecutors.resolve(from, to) != null;
    }

    static FileStoreTable write(Design d, Path folder) throws Exception {
        List<Supplier<Object>> drawers = new ArrayList<>();
        List<SchemaChange> changes = new ArrayList<>();
        for (DataType from : d.scalars()) {
            for (DataType to : d.scalars()) {
                if (isRead(from, to)) {
                    String name = (from + " to " + to).replaceAll("\\W+", "_");
                    d.column(name, from);
                    drawers.add(() -> d.oneIn(10) ? null : draw(d, from, to));
                    changes.add(SchemaChange.updateColumnType(name, to));
                }
            }
        }
        TableWriter writer = new TableWriter(folder, d.option("file.format", d.allowsAvro ? "avro" : "parquet").schema);
        writer.commit(Stream.generate(() -> GenericRow.of(drawers.stream().map(Supplier::get).toArray())).limit(ROWS).toList());
        writer.alter(changes.toArray(SchemaChange[]::new));
        return writer.table();
    }

    private static Object draw(Design d, DataType from, DataType to) {
        if (from.is(CHARACTER_STRING) && !to.isAnyOf(CHARACTER_STRING, BINARY_STRING)) {
            return fromString(d.any(spellings(to)));
        } else if (from.is(BINARY_STRING) && to.is(CHARACTER_STRING)) {
            return d.any(List.of("", "é", "longer than six")).getBytes(StandardCharsets.UTF_8);
        } else if (from.is(BIGINT) && to.is(TIMESTAMP)) {
            return (long) d.random.nextInt();
        } else if (from.is(APPROXIMATE_NUMERIC) && (to.is(DECIMAL) || d.oneIn(2))) {
            // Before version 19 a JVM spells some large floats with a digit too many.
            double value = d.any(List.of(0.005, -1.005, 999.995, 2.5, -300.7, 70000.5, 1e-7, 3e9, -1e19,
                    d.random.nextDouble(), d.random.nextGaussian() * 1000));
            return from.is(FLOAT) ? (Object) (float) Math.max(value, to.is(INTEGER_NUMERIC) ? value : -1e6) : (Object) value;
        }
        return RandomValues.draw(from.notNull(), d.random);
    }

    private static List<String> spellings(DataType to) {
        if (to.is(INTEGER_NUMERIC)) {
            return List.of("0", "-128", "+127", "007", "12.9", "-12.", ".5", "-.", "-0");
        } else if (to.is(APPROXIMATE_NUMERIC)) {
            return List.of("1", "-0", " 2.5e3 ", "1.f", ".1D", "NaN", "-Infinity", "1e400", "1e-400", "16777217.0000001");
        } else if (to.is(DECIMAL)) {
            return List.of("1", "-0.005", "+999.995", "1e3", "1.", ".5", "12345678901234567890.5", "1E-9", "010");
        } else if (to.is(BOOLEAN)) {
            return List.of("t", "TRUE", "y", "Yes", "1", "f", "False", "N", "no", "0");
        } else if (to.is(DATE)) {
            return List.of("2024-02-29", "1969-1-2", "0001-01-01", "2024-01-02 03:04:05", "19724");
        } else if (to.is(TIME)) {
            return List.of("00:00:00", "23:59:59.999", "1:02:03.4", "12:30", "3600000");
        }
        List<String> stamps = new ArrayList<>(List.of("2024-01-02", "2024-1-2 3:4:5", "1969-12-31 23:59:59.987654321",
                "2024-02-29 03:04:05.12"));
        if (DataTypeChecks.getPrecision(to) % 3 == 0) {
            stamps.add("1700000001");
        }
        return stamps;
    }
}
