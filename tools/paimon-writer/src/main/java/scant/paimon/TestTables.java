package scant.paimon;

import static org.apache.paimon.data.BinaryString.fromString;
import static org.apache.paimon.types.DataTypes.*;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.Table;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowKind;

/** The connector's test warehouse, and for each table the rows that Java Paimon reads from it. */
final class TestTables {
    private final Path folder;
    private final Random random = new Random(1);

    private TestTables(Path folder) {
        this.folder = folder;
    }

    public static void main(String[] args) throws Exception {
        new TestTables(Arguments.newFolder(args, "TestTables DIR")).write();
    }

    private interface History {
        void write(TableWriter writer) throws Exception;
    }

    private void write() throws Exception {
        Files.createDirectories(folder.resolve("expected"));
        partitions("partitions_legacy", true);
        partitions("partitions_iso", false);
        allTypes("all_types", Schema.newBuilder().option("parquet.page.row.count.limit", "20"));
        allTypes("all_types_v2_pages", Schema.newBuilder()
                .option("parquet.writer.version", "v2").option("file.compression", "snappy"));
        sequenceField("sequence_ascending", "ascending");
        sequenceField("sequence_descending", "descending");
        compositeKeys();
        keyTypes();
        manyLevel0();
        compacted();
        evolved();
        narrowed();
        ignoreDelete();
        farTimestamps();
    }

    private void partitions(String name, boolean legacy) throws Exception {
        Schema.Builder schema = Schema.newBuilder()
                .column("n", INT()).column("d", DATE()).column("ts", TIMESTAMP(6)).column("t", TIME(3))
                .column("s/", STRING()).column("m", DECIMAL(20, 2)).column("b", BOOLEAN()).column("f", DOUBLE())
                .partitionKeys("d", "ts", "t", "s/", "m", "b", "f")
                .option("partition.legacy-name", String.valueOf(legacy));
        table(name, schema, writer -> writer.commit(List.of(
                GenericRow.of(1, 19724, at("2024-01-02T03:04"), 0, fromString("a/b=c%d: é+"), money(150), true, 1.0),
                GenericRow.of(2, -1, at("1969-12-31T23:59:59.120"), 3_723_450, fromString(""), money(-5), false, 1e10),
                GenericRow.of(3, 0, at("2024-01-02T03:04:05.000006"), 1, fromString(" "), money(0), true, -2.5e-4),
                GenericRow.of(4, 19724, at("2024-01-02T03:04:05"), 60_000, fromString("plain"), null, null, 0.001),
                GenericRow.of(5, null, null, null, null, null, null, null))));
    }

    private void allTypes(String name, Schema.Builder schema) throws Exception {
        keyed(schema).column("flag", BOOLEAN()).column("i8", TINYINT()).column("i16", SMALLINT())
                .column("i64", BIGINT()).column("f32", FLOAT()).column("f64", DOUBLE())
                .column("d9", DECIMAL(9, 2)).column("d18", DECIMAL(18, 0)).column("d38", DECIMAL(38, 10))
                .column("text", STRING()).column("required", VARCHAR(40).notNull()).column("bytes", BYTES())
                .column("day", DATE()).column("time", TIME(3))
                .column("ts0", TIMESTAMP(0)).column("ts6", TIMESTAMP(6)).column("ts9", TIMESTAMP(9))
                .column("tz3", TIMESTAMP_WITH_LOCAL_TIME_ZONE(3)).column("tz9", TIMESTAMP_WITH_LOCAL_TIME_ZONE(9))
                .column("matrix", ARRAY(ARRAY(INT())))
                .column("bag", MULTISET(STRING()))
                .column("lookup", MAP(STRING(), ROW(FIELD(0, "at", TIMESTAMP(9)), FIELD(1, "ok", BOOLEAN()))))
                .column("nest", ROW(FIELD(0, "tags", ARRAY(STRING())),
                        FIELD(1, "inner", ROW(FIELD(2, "price", DECIMAL(30, 2))))));
        table(name, schema, writer -> commitRandom(writer, 3, 60, 120));
    }

    private void sequenceField(String name, String order) throws Exception {
        Schema.Builder schema = keyed(Schema.newBuilder())
                .column("major", STRING()).column("minor", BOOLEAN()).column("value", INT())
                .option("sequence.field", "major,minor").option("sequence.field.sort-order", order);
        table(name, schema, writer -> commitRandom(writer, 4, 100, 80));
    }

    private void compositeKeys() throws Exception {
        Schema.Builder schema = Schema.newBuilder()
                .column("value", INT()).column("tenant", STRING()).column("live", BOOLEAN()).column("name", STRING())
                .primaryKey("name", "live", "tenant").partitionKeys("live").option("bucket", "2");
        table("composite_keys", schema, writer -> commitRandom(writer, 3, 150, 200));
    }

    private void keyTypes() throws Exception {
        Schema.Builder schema = Schema.newBuilder()
                .column("b", BOOLEAN()).column("f", DOUBLE()).column("m", DECIMAL(30, 2)).column("ts", TIMESTAMP(9))
                .column("raw", BYTES()).column("d", DATE()).column("tiny", TINYINT()).column("value", INT())
                .primaryKey("b", "f", "m", "ts", "raw", "d", "tiny").option("bucket", "1");
        table("key_types", schema, writer -> commitRandom(writer, 3, 60, 100));
    }

    /** Every order starts open. Later commits close or delete most, so old versions match status = 'open'. */
    private void manyLevel0() throws Exception {
        Schema.Builder schema = keyed(Schema.newBuilder())
                .column("status", STRING()).column("version", INT()).column("note", STRING())
                .option("parquet.page.row.count.limit", "50").option("parquet.enable.dictionary", "false");
        TableWriter writer = new TableWriter(tableFolder("many_level0"), schema);
        for (int version = 0; version < 12; version++) {
            List<GenericRow> rows = new ArrayList<>();
            for (int id = 0; id < 1200; id++) {
                if (id % 6 == version % 6 && (version < 6 || id % 7 != 6)) {
                    RowKind kind = version >= 6 && id % 5 == 0 ? RowKind.DELETE : RowKind.INSERT;
                    rows.add(GenericRow.ofKind(kind, id, fromString(version < 6 ? "open" : "closed"), version,
                            fromString(Long.toHexString(random.nextLong()))));
                }
            }
            writer.commit(rows);
        }
        ExpectedRows.save(writer.table(), expectedFile("many_level0"));
    }

    /** The top level is a run of several files, and only its first keys are overlapped. */
    private void compacted() throws Exception {
        Schema.Builder schema = keyed(Schema.newBuilder()).column("value", BOOLEAN())
                .option("data-file.thin-mode", "true").option("target-file-size", "1kb")
                .option("parquet.block.size", "1024").option("num-sorted-run.compaction-trigger", "3");
        table("compacted", schema, writer -> {
            commitRandom(writer, 2, 4000, 5000);
            writer.compact(true);
            commitRandom(writer, 3, 20, 2000);
            writer.compact(false);
            commitRandom(writer, 1, 50, 2000);
        });
    }

    private void evolved() throws Exception {
        Schema.Builder schema = keyed(Schema.newBuilder())
                .column("count", SMALLINT()).column("ratio", FLOAT()).column("price", DECIMAL(6, 2))
                .column("whole", INT()).column("at", TIMESTAMP(3)).column("name", VARCHAR(40)).column("gone", INT())
                .column("info", ROW(FIELD(0, "a", INT()), FIELD(1, "b", STRING())))
                .column("swapped", ROW(FIELD(0, "old", INT())))
                .column("swaps", ARRAY(ROW(FIELD(0, "old", STRING()))))
                .column("items", ARRAY(ROW(FIELD(0, "x", INT()))));
        table("evolved", schema, writer -> {
            commitRandom(writer, 1, 40, 60);
            writer.alter(
                    SchemaChange.updateColumnType("count", BIGINT()),
                    SchemaChange.updateColumnType("ratio", DOUBLE()),
                    SchemaChange.updateColumnType("price", DECIMAL(24, 4)),
                    SchemaChange.updateColumnType("whole", DECIMAL(12, 2)),
                    SchemaChange.updateColumnType("at", TIMESTAMP(9)),
                    SchemaChange.updateColumnType("name", STRING()),
                    SchemaChange.renameColumn("name", "title"),
                    SchemaChange.dropColumn("gone"),
                    SchemaChange.renameColumn(new String[] {"info", "b"}, "c"),
                    SchemaChange.updateColumnType(new String[] {"info", "a"}, BIGINT(), true),
                    SchemaChange.addColumn(new String[] {"info", "b"}, DATE(), null, null),
                    SchemaChange.addColumn(new String[] {"swapped", "new"}, STRING(), null, null),
                    SchemaChange.dropColumn(new String[] {"swapped", "old"}),
                    SchemaChange.addColumn(new String[] {"swaps", "element", "new"}, INT(), null, null),
                    SchemaChange.dropColumn(new String[] {"swaps", "element", "old"}),
                    SchemaChange.addColumn(new String[] {"items", "element", "y"}, STRING(), null, null));
            commitRandom(writer, 1, 20, 60);
            writer.alter(SchemaChange.addColumn("gone", ARRAY(STRING())), SchemaChange.addColumn("name", INT()));
            commitRandom(writer, 1, 20, 60);
            writer.alter(SchemaChange.addColumn("unwritten", MAP(INT(), STRING())));
        });
    }

    private void narrowed() throws Exception {
        table("narrowed", keyed(Schema.newBuilder()).column("value", BIGINT()), writer -> {
            commitRandom(writer, 1, 10, 10);
            writer.alter(SchemaChange.updateColumnType("value", INT()));
        });
    }

    /** The option comes last, because a writer that knows of it stores no retractions. */
    private void ignoreDelete() throws Exception {
        table("ignore_delete", keyed(Schema.newBuilder()).column("value", INT()), writer -> {
            commitRandom(writer, 3, 40, 50);
            writer.alter(SchemaChange.setOption("ignore-delete", "true"));
        });
    }

    private void farTimestamps() throws Exception {
        Schema.Builder schema = Schema.newBuilder()
                .column("plain", TIMESTAMP(9)).column("zoned", TIMESTAMP_WITH_LOCAL_TIME_ZONE(9));
        Timestamp last = at("9999-12-31T23:59:59.999999999");
        table("far_timestamps", schema, writer -> writer.commit(List.of(GenericRow.of(last, last))));
    }

    private static Schema.Builder keyed(Schema.Builder schema) {
        return schema.column("id", INT()).primaryKey("id").option("bucket", "1");
    }

    /** Commits random inserts, updates and deletes of a fixed set of keys. */
    private void commitRandom(TableWriter writer, int commits, int rowsEach, int keys) throws Exception {
        Table table = writer.table();
        for (int commit = 0; commit < commits; commit++) {
            List<GenericRow> rows = new ArrayList<>();
            for (int i = 0; i < rowsEach; i++) {
                rows.add(randomRow(table, random.nextInt(keys)));
            }
            writer.commit(rows);
        }
    }

    private GenericRow randomRow(Table table, int key) {
        Random keyRandom = new Random(key * 0x9E3779B97F4A7C15L);
        List<Object> values = new ArrayList<>();
        for (DataField field : table.rowType().getFields()) {
            Random source = table.primaryKeys().contains(field.name()) ? keyRandom : random;
            values.add(field.name().equals("id") ? key - 10 : RandomValues.draw(field.type(), source));
        }
        RowKind kind = random.nextBoolean() ? RowKind.INSERT : RowKind.values()[random.nextInt(4)];
        return GenericRow.ofKind(kind, values.toArray());
    }

    private void table(String name, Schema.Builder schema, History history) throws Exception {
        TableWriter writer = new TableWriter(tableFolder(name), schema);
        history.write(writer);
        writer.expireHistory();
        ExpectedRows.save(writer.table(), expectedFile(name));
    }

    private Path tableFolder(String name) {
        return folder.resolve("default.db").resolve(name);
    }

    private Path expectedFile(String name) {
        return folder.resolve("expected").resolve(name + ".jsonl");
    }

    private static Timestamp at(String text) {
        return Timestamp.fromLocalDateTime(LocalDateTime.parse(text));
    }

    private static Decimal money(long cents) {
        return Decimal.fromBigDecimal(java.math.BigDecimal.valueOf(cents, 2), 20, 2);
    }
}
