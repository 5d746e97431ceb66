package scant.paimon;

import static org.apache.paimon.data.BinaryString.fromString;
import static org.apache.paimon.types.DataTypes.*;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowKind;

/** A random table: its columns and options, and what may be written to it. */
final class Design {
    /** The columns with this prefix have no role, so a history may change them. */
    static final String FREE = "v";

    private static final List<DataType> KEYS = List.of(INT(), BIGINT(), STRING(), DATE(), DECIMAL(12, 2),
            DECIMAL(30, 4), TIMESTAMP(3), TIMESTAMP(6), TIMESTAMP_WITH_LOCAL_TIME_ZONE(6), BYTES(), SMALLINT());
    private static final List<DataType> SMALL_KEYS = List.of(BOOLEAN(), STRING(), DOUBLE(), FLOAT(), TINYINT());
    private static final List<DataType> PARTITIONS = List.of(INT(), DATE(), BOOLEAN(), TIMESTAMP(3), DECIMAL(9, 2));
    private static final List<DataType> SCALARS = List.of(BOOLEAN(), TINYINT(), SMALLINT(), INT(), BIGINT(), FLOAT(),
            DOUBLE(), DECIMAL(5, 2), DECIMAL(18, 6), DECIMAL(19, 0), DECIMAL(38, 10), CHAR(6), VARCHAR(3), STRING(),
            BINARY(4), VARBINARY(3), BYTES(), DATE(), TIME(0), TIME(3), TIMESTAMP(0), TIMESTAMP(2), TIMESTAMP(3),
            TIMESTAMP(5), TIMESTAMP_WITH_LOCAL_TIME_ZONE(3), TIMESTAMP_WITH_LOCAL_TIME_ZONE(6));
    private static final List<DataType> NOT_IN_AVRO = List.of(TIMESTAMP(9), TIMESTAMP_WITH_LOCAL_TIME_ZONE(9), TIME(6));
    private static final List<DataType> NESTED = List.of(ARRAY(INT()), ARRAY(ARRAY(STRING())), MULTISET(STRING()),
            MAP(STRING(), DECIMAL(22, 2)), MAP(INT(), ARRAY(BOOLEAN())),
            ROW(FIELD(0, "a", INT()), FIELD(1, "b", STRING())),
            ROW(FIELD(0, "a", DOUBLE()), FIELD(1, "b", ROW(FIELD(2, "c", TIMESTAMP(6))))),
            ARRAY(ROW(FIELD(0, "a", SMALLINT()), FIELD(1, "b", BYTES()))),
            MAP(STRING(), ROW(FIELD(0, "a", BIGINT()), FIELD(1, "b", DATE()))));

    final Random random;
    /** Counts the tables of a scenario, so that even a few of them cover its main variants. */
    final int round;
    final boolean allowsAvro;
    final Schema.Builder schema = Schema.newBuilder();
    final Map<String, Supplier<Object>> drawers = new HashMap<>();
    List<RowKind> retractions = List.of(RowKind.DELETE, RowKind.DELETE, RowKind.UPDATE_BEFORE);
    /** Options set after the last commit, as a writer that knew of them would store no retractions. */
    final Map<String, String> lastOptions = new HashMap<>();
    /** Whether rows stay hidden until a compaction. */
    boolean hidesLevel0;
    /** Whether a merge may fail. Then nothing is merged before the read. */
    boolean mayFail;

    Design(Random random, int round) {
        this.random = random;
        this.round = round;
        allowsAvro = round % 2 == 1;
    }

    boolean oneIn(int n) {
        return random.nextInt(n) == 0;
    }

    <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    Design option(String name, Object value) {
        schema.option(name, String.valueOf(value));
        return this;
    }

    /** Adds a column that is NULL now and then. */
    Design column(String name, DataType type, Supplier<Object> drawer) {
        schema.column(name, type);
        drawers.put(name, () -> oneIn(5) ? null : drawer.get());
        return this;
    }

    Design column(String name, DataType type) {
        schema.column(name, type);
        return this;
    }

    /** Adds a column with a few values of its type, so that they often tie. */
    Design fewValues(String name, DataType type, int count) {
        List<Object> values = new ArrayList<>();
        while (values.size() < count) {
            values.add(RandomValues.draw(type.notNull(), random));
        }
        return column(name, type, () -> any(values));
    }

    List<DataType> scalars() {
        List<DataType> types = new ArrayList<>(SCALARS);
        types.addAll(allowsAvro ? List.of() : NOT_IN_AVRO);
        return types;
    }

    List<DataType> allTypes() {
        List<DataType> types = scalars();
        types.addAll(NESTED);
        return types;
    }

    DataType anyType() {
        return any(allTypes());
    }

    DataType sequenceType() {
        return any(any(List.of(KEYS, SMALL_KEYS)));
    }

    Design freeColumns(int count) {
        for (int i = 0; i < count; i++) {
            column(FREE + i, anyType());
        }
        return this;
    }

    /** Adds the keys k0 and k1, the partition p, and "rank", which follows the order of writing. */
    Design keys(boolean isPrimary) {
        List<String> keys = new ArrayList<>(List.of("k0"));
        DataType type = any(KEYS);
        column("rank", INT()).column("k0", type);
        if (type.equals(STRING())) {
            String prefix = any(List.of("", "é", "a prefix that is longer than sixteen "));
            drawers.put("k0", () -> fromString(prefix + Integer.toString(random.nextInt(1 << random.nextInt(1, 24)), 36)));
        }
        if (oneIn(3)) {
            fewValues("k1", any(SMALL_KEYS), 4);
            keys.add(random.nextInt(2), "k1");
        }
        boolean isDynamic = oneIn(3);
        option("bucket", isDynamic ? -1 : any(List.of(1, 1, 2, 3)));
        if (!isDynamic && (!isPrimary || oneIn(3))) {
            option("bucket-key", any(keys));
        }
        if (oneIn(3)) {
            if (oneIn(2)) {
                column("p", STRING(), () -> fromString(any(List.of("a", "b c=%d", "é"))));
            } else {
                fewValues("p", any(PARTITIONS), 2);
            }
            schema.partitionKeys("p");
            option("partition.legacy-name", oneIn(2));
            keys.add(random.nextInt(keys.size() + 1), "p");
        }
        if (isPrimary) {
            schema.primaryKey(keys);
            option("data-file.thin-mode", oneIn(4));
        }
        return option("metadata.stats-mode", any(List.of("truncate(16)", "truncate(16)", "truncate(2)", "full", "counts", "none")))
                .option("manifest.merge-min-count", any(List.of(2, 30)))
                .option("num-sorted-run.compaction-trigger", any(List.of(2, 3, 5)));
    }

    Design deletionVectors() {
        hidesLevel0 = !oneIn(3);
        if (!hidesLevel0) {
            option("deletion-vectors.merge-on-read", true);
        }
        return option("deletion-vectors.enabled", true).option("deletion-vectors.bitmap64", round % 2 == 1 ^ oneIn(4));
    }

    Design sequenceField() {
        fewValues("s0", sequenceType(), 4).fewValues("s1", sequenceType(), 3);
        return option("sequence.field", any(List.of("s0", "s1,s0")))
                .option("sequence.field.sort-order", any(List.of("ascending", "descending")));
    }

    /** Now and then makes compaction fold a key's history into each record that it writes. */
    Design maybeLookup() {
        return switch (random.nextInt(8)) {
            case 0 -> deletionVectors();
            case 1 -> option("force-lookup", true);
            case 2 -> option("changelog-producer", "lookup");
            default -> this;
        };
    }
}
