package scant.paimon;

import static org.apache.paimon.types.DataTypes.*;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.types.DataType;

/**
 * Small tables whose files have as little compression and as few checksums as can be, so that a
 * changed byte reaches the parser behind them.
 */
public final class PlainTables {
    /** Tests replace this prefix, in the manifests, with another of its length. */
    private static final Path EXTERNAL = Path.of("/tmp/scant-external-files-of-a-test-table");

    private final Path folder;
    private final Random random = new Random(1);

    private PlainTables(Path folder) {
        this.folder = folder;
    }

    public static void main(String[] args) throws Exception {
        new PlainTables(Arguments.newFolder(args, "PlainTables DIR")).write();
    }

    private void write() throws Exception {
        twoFiles("v1_pages", varied()).table().createTag("release");
        twoFiles("v2_pages", varied().option("parquet.writer.version", "v2").option("parquet.enable.dictionary", "false"));
        twoFiles("avro", varied().option("file.format", "avro").option("avro.codec", "null"));
        for (String codec : List.of("zstd", "snappy")) {
            twoFiles(codec, simple().option("file.compression", codec));
        }
        for (boolean wide : List.of(false, true)) {
            TableWriter writer = newTable(wide ? "wide_vectors" : "vectors", simple()
                    .option("deletion-vectors.enabled", "true").option("deletion-vectors.bitmap64", String.valueOf(wide)));
            commit(writer, 1);
            compact(writer);
            commit(writer, 7);
            compact(writer);
            writer.expireHistory();
        }
        external();
    }

    private static Schema.Builder simple() {
        return Schema.newBuilder().column("id", INT()).column("text", STRING()).primaryKey("id").option("bucket", "1");
    }

    private static Schema.Builder varied() {
        return simple().column("flag", BOOLEAN()).column("real", DOUBLE()).column("money", DECIMAL(30, 2))
                .column("at", TIMESTAMP(6))
                .column("nest", MAP(STRING(), ROW(FIELD(0, "numbers", ARRAY(BIGINT())))));
    }

    private void external() throws Exception {
        twoFiles("external", simple().option("data-file.external-paths", "file://" + EXTERNAL)
                .option("data-file.external-paths.strategy", "round-robin"));
        List<Path> written;
        try (Stream<Path> paths = Files.walk(EXTERNAL)) {
            written = paths.sorted(Comparator.reverseOrder()).toList();
        }
        for (Path path : written) {
            if (Files.isRegularFile(path)) {
                Path kept = folder.resolve("external/elsewhere").resolve(EXTERNAL.relativize(path));
                Files.createDirectories(kept.getParent());
                Files.copy(path, kept);
            }
            Files.delete(path);
        }
    }

    private TableWriter newTable(String name, Schema.Builder schema) throws Exception {
        if (!schema.build().options().containsKey("file.compression")) {
            schema.option("file.compression", "none");
        }
        return new TableWriter(folder.resolve(name), schema.option("manifest.compression", "null")
                .option("parquet.page.write-checksum.enabled", "false").option("parquet.page.row.count.limit", "12")
                .option("parquet.page.size.row.check.min", "4").option("parquet.page.size.row.check.max", "4"));
    }

    private TableWriter twoFiles(String name, Schema.Builder schema) throws Exception {
        TableWriter writer = newTable(name, schema);
        commit(writer, 1);
        commit(writer, 7);
        writer.expireHistory();
        return writer;
    }

    /** Moves level 0 up, which marks the rows that it overwrites in deletion vectors. */
    private void compact(TableWriter writer) throws Exception {
        BatchWriteBuilder builder = writer.table().copy(Map.of("write-only", "false")).newBatchWriteBuilder();
        try (IOManager scratch = IOManager.create(System.getProperty("java.io.tmpdir"));
                BatchTableWrite write = builder.newWrite();
                BatchTableCommit commit = builder.newCommit()) {
            write.withIOManager(scratch).compact(BinaryRow.EMPTY_ROW, 0, false);
            commit.commit(write.prepareCommit());
        }
    }

    /** Writes every step-th of thirty keys. */
    private void commit(TableWriter writer, int step) throws Exception {
        List<DataType> types = writer.table().rowType().getFieldTypes();
        List<GenericRow> rows = new ArrayList<>();
        for (int id = 0; id < 30; id += step) {
            GenericRow row = GenericRow.of(types.stream().map(type -> RandomValues.draw(type, random)).toArray());
            row.setField(0, id);
            rows.add(row);
        }
        writer.commit(rows);
    }
}
