package scant.paimon;

import static scant.paimon.Commits.compacting;
import static scant.paimon.Commits.delete;
import static scant.paimon.Commits.row;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.deletionvectors.BitmapDeletionVector;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.append.BaseAppendDeleteFileMaintainer;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.system.AuditLogTable;
import org.apache.paimon.table.system.FilesTable;
import org.apache.paimon.table.system.SnapshotsTable;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;

/**
 * Writes the tables that test planning into DIR/default.db, and what Java reads from them and
 * from their system tables into DIR/expected.
 */
public final class MetadataTables {
    private final Path folder;
    private final Random random = new Random(1);

    private MetadataTables(Path folder) {
        this.folder = folder;
    }

    public static void main(String[] args) throws Exception {
        MetadataTables tables = new MetadataTables(Arguments.newFolder(args, "MetadataTables DIR"));
        Files.createDirectories(tables.folder.resolve("expected"));
        tables.history();
        tables.vectors();
        tables.appendVectors();
        tables.buckets();
        tables.statistics();
        tables.printedTypes();
        // Paimon's thread pools would keep the JVM waiting.
        System.exit(0);
    }

    private TableWriter create(String name, Schema.Builder schema) throws Exception {
        return new TableWriter(folder.resolve("default.db").resolve(name), schema);
    }

    private void save(String name, FileStoreTable table) throws Exception {
        Path expected = folder.resolve("expected");
        ExpectedRows.save(table, expected.resolve(name + ".jsonl"));
        ExpectedRows.save(new FilesTable(table), expected.resolve(name + "$files.jsonl"));
        ExpectedRows.save(new SnapshotsTable(table), expected.resolve(name + "$snapshots.jsonl"));
        ExpectedRows.save(new AuditLogTable(table), expected.resolve(name + "$audit_log.jsonl"));
    }

    /** Snapshots 2 to 5, of two schemas; tags of 1, which has expired, and of 2; and a branch. */
    private void history() throws Exception {
        TableWriter writer = create("history", Schema.newBuilder()
                .column("id", DataTypes.INT()).column("name", DataTypes.STRING()).column("version", DataTypes.INT())
                .primaryKey("id").option("bucket", "1").option("sequence.field", "version"));
        writer.commit(List.of(row(1, "one", 5), row(2, "two", 5)));
        writer.table().createTag("first", 1);
        writer.commit(List.of(row(1, "too old", 4), row(3, "three", 5)));
        writer.table().createTag("4", 2);
        writer.commit(List.of(delete(2, "two", 6)));
        writer.table().createBranch("fix", "first");
        Commits.write(writer.table().switchToBranch("fix"), List.of(row(2, "fixed", 9), row(7, "seven", 1)));
        writer.alter(SchemaChange.renameColumn("name", "label"), SchemaChange.addColumn("extra", DataTypes.BIGINT()));
        writer.commit(List.of(row(4, "four", 1, 44L)));
        writer.commit(List.of(row(3, "three again", 6, 33L), delete(9, null, 1, null)));
        writer.alter(SchemaChange.addColumn("unwritten", DataTypes.DATE()));
        writer.table().newExpireSnapshots()
                .config(ExpireConfig.builder().snapshotRetainMin(4).snapshotRetainMax(4).build()).expire();

        FileStoreTable table = writer.table();
        save("history", table);
        save("history$branch_fix", table.switchToBranch("fix"));
        save("history@first", table.copy(Map.of("scan.tag-name", "first")));
        save("history@version4", table.copy(Map.of("scan.version", "4")));
        for (int id = 2; id <= 5; id++) {
            save("history@" + id, table.copy(Map.of("scan.snapshot-id", String.valueOf(id))));
        }
    }

    private void vectors() throws Exception {
        String enabled = "deletion-vectors.enabled";
        updated("vectors_32", Map.of(enabled, "true"));
        updated("vectors_64", Map.of(enabled, "true", "deletion-vectors.bitmap64", "true"));
        updated("vectors_dynamic", Map.of(enabled, "true", "bucket", "-1", "index-file-in-data-file-dir", "true"));
        updated("vectors_merged", Map.of(enabled, "true", "deletion-vectors.merge-on-read", "true"));
        updated("vectors_external", Map.of(enabled, "true", "index-file-in-data-file-dir", "true",
                "data-file.external-paths", "file://" + folder.resolve("elsewhere"),
                "data-file.external-paths.strategy", "round-robin"));
        updated("updated", Map.of("num-sorted-run.compaction-trigger", "3"));
        updated("first_row", Map.of("merge-engine", "first-row", "ignore-delete", "true", "changelog-producer", "lookup"));
        updated("partial", Map.of("merge-engine", "partial-update", "ignore-delete", "true"));
        updated("summed", Map.of("merge-engine", "aggregation", "fields.n.aggregate-function", "sum"));
    }

    /** A large commit, smaller ones that update and delete, and a last one that is not compacted. */
    private void updated(String name, Map<String, String> options) throws Exception {
        TableWriter writer = create(name, Schema.newBuilder()
                .column("id", DataTypes.INT()).column("day", DataTypes.DATE())
                .column("n", DataTypes.BIGINT()).column("note", DataTypes.STRING())
                .primaryKey("day", "id").partitionKeys("day").option("bucket", "2").options(options));
        for (int commit = 0; commit < 4; commit++) {
            List<GenericRow> rows = new ArrayList<>();
            for (int i = 0; i < (commit == 0 ? 3000 : 60); i++) {
                Object[] values = {
                    random.nextInt(-100, 1500), 19_000 + random.nextInt(commit == 3 ? 2 : 3), 1000L * commit + random.nextInt(100),
                    random.nextInt(4) == 0 ? null : Long.toString(random.nextLong(), 36)
                };
                rows.add(commit > 0 && i % 4 == 0 ? delete(values) : row(values));
            }
            Commits.write(commit == 3 ? writer.table() : compacting(writer.table()), rows);
        }
        save(name, writer.table());
    }

    /** What Spark's DELETE leaves in an append table: one file loses a third of its rows, and one all. */
    private void appendVectors() throws Exception {
        TableWriter writer = create("vectors_append",
                Schema.newBuilder().column("id", DataTypes.INT()).option("deletion-vectors.enabled", "true"));
        for (int commit = 0; commit < 3; commit++) {
            List<GenericRow> rows = new ArrayList<>();
            for (int i = 0; i < 300; i++) {
                rows.add(row(1000 * commit + i));
            }
            writer.commit(rows);
        }
        FileStoreTable table = writer.table();
        BaseAppendDeleteFileMaintainer maintainer = BaseAppendDeleteFileMaintainer.forUnawareAppend(
                table.store().newIndexFileHandler(), table.latestSnapshot().orElseThrow(), BinaryRow.EMPTY_ROW);
        List<ManifestEntry> files = table.store().newScan().plan().files();
        for (int file = 0; file < 2; file++) {
            DeletionVector vector = new BitmapDeletionVector();
            for (int i = 0; i < 300; i += 1 + 2 * file) {
                vector.delete(i);
            }
            maintainer.notifyNewDeletionVector(files.get(file).file().fileName(), vector);
        }
        DataIncrement change = new DataIncrement(List.of(), List.of(), List.of(),
                maintainer.persist().stream().map(IndexManifestEntry::indexFile).toList(), List.of());
        Commits.commit(table, List.of(new CommitMessageImpl(BinaryRow.EMPTY_ROW, 0, -1, change, CompactIncrement.emptyIncrement())));
        save("vectors_append", writer.table());
    }

    /** Append tables without statistics, whose files only the bucket's hash can prune. */
    private void buckets() throws Exception {
        List<DataType> types = List.of(DataTypes.BOOLEAN(), DataTypes.TINYINT(), DataTypes.SMALLINT(), DataTypes.INT(),
                DataTypes.BIGINT(), DataTypes.DECIMAL(9, 2), DataTypes.DECIMAL(38, 5), DataTypes.STRING(), DataTypes.BYTES(),
                DataTypes.DATE(), DataTypes.TIME(3), DataTypes.TIMESTAMP(3), DataTypes.TIMESTAMP(6), DataTypes.TIMESTAMP(9),
                DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(6));
        bucketed("buckets_all_types", types, Map.of());
        bucketed("buckets_int", List.of(DataTypes.INT()), Map.of());
        bucketed("buckets_mod", List.of(DataTypes.BIGINT()), Map.of("bucket-function.type", "mod"));
        bucketed("buckets_hive", List.of(DataTypes.INT()), Map.of("bucket-function.type", "hive"));
        bucketed("buckets_double", List.of(DataTypes.DOUBLE()), Map.of());
    }

    private void bucketed(String name, List<DataType> types, Map<String, String> options) throws Exception {
        Schema.Builder schema = Schema.newBuilder().option("bucket", "7").option("metadata.stats-mode", "none").options(options);
        List<String> key = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            schema.column("c" + i, types.get(i));
            key.add(0, "c" + i);
        }
        TableWriter writer = create(name, schema.option("bucket-key", String.join(",", key)));
        List<GenericRow> rows = new ArrayList<>();
        for (int i = 0; i < 60; i++) {
            rows.add(row(types.stream().map(type -> RandomValues.draw(type.notNull(), random)).toArray()));
        }
        writer.commit(rows);
        ExpectedRows.save(writer.table(), folder.resolve("expected").resolve(name + ".jsonl"));
    }

    /** Each type that $files prints, both as a partition and as a key. */
    private void printedTypes() throws Exception {
        List<DataType> types = List.of(DataTypes.BOOLEAN(), DataTypes.SMALLINT(), DataTypes.FLOAT(), DataTypes.DECIMAL(9, 2),
                DataTypes.DATE(), DataTypes.TIME(0), DataTypes.TIME(3), DataTypes.TIMESTAMP(0), DataTypes.TIMESTAMP(6),
                DataTypes.TIMESTAMP(9), DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(3));
        Schema.Builder schema = Schema.newBuilder().option("bucket", "1");
        List<String> names = new ArrayList<>();
        for (int i = 0; i < 2 * types.size(); i++) {
            names.add("c" + i);
            schema.column("c" + i, types.get(i % types.size()));
        }
        TableWriter writer = create("printed_types", schema.primaryKey(names).partitionKeys(names.subList(0, types.size())));
        List<GenericRow> rows = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            rows.add(row(writer.table().rowType().getFieldTypes().stream().map(type -> RandomValues.draw(type, random)).toArray()));
        }
        writer.commit(rows);
        save("printed_types", writer.table());
    }

    /** Many tiny files, so that their statistics differ: dense, cut short, and from three schemas. */
    private void statistics() throws Exception {
        TableWriter writer = create("statistics", Schema.newBuilder()
                .column("part", DataTypes.STRING()).column("widened", DataTypes.INT()).column("text", DataTypes.STRING())
                .column("unmeasured", DataTypes.INT()).column("real", DataTypes.DOUBLE()).column("dropped", DataTypes.INT())
                .column("money", DataTypes.DECIMAL(25, 2)).column("at", DataTypes.TIMESTAMP(6)).column("flag", DataTypes.BOOLEAN())
                .partitionKeys("part").option("fields.unmeasured.stats-mode", "none"));
        String[] parts = {"a", "b", "c", null};
        for (int commit = 0; commit < 18; commit++) {
            if (commit == 6) {
                writer.alter(SchemaChange.updateColumnType("widened", DataTypes.BIGINT()), SchemaChange.dropColumn("dropped"));
            } else if (commit == 12) {
                writer.alter(SchemaChange.addColumn("dropped", DataTypes.INT()), SchemaChange.renameColumn("real", "renamed"));
            }
            List<GenericRow> rows = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                Object[] values = writer.table().rowType().getFieldTypes().stream()
                        .map(type -> RandomValues.draw(type, random)).toArray();
                values[0] = parts[(commit + i / 2) % parts.length];
                rows.add(row(values));
            }
            writer.commit(rows);
        }
        save("statistics", writer.table());
    }
}
