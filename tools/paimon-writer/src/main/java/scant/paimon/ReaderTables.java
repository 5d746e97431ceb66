package scant.paimon;

import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;

/** Tables too large to keep in the repository. The Go tests compute their rows by the same rules. */
final class ReaderTables {
    private static final long KEYS = 60_000;
    private static final int VERSIONS = 5;
    private static final int MANY_FILES = 200;
    /** A full page, by Paimon's default. */
    private static final long PAGE_ROWS = 20_000;

    private ReaderTables() {}

    public static void main(String[] args) throws Exception {
        Path folder = Arguments.newFolder(args, "ReaderTables DIR");
        paged(folder.resolve("paged"), false);
        paged(folder.resolve("paged_vectors"), true);
        manyFiles(folder.resolve("many_files"));
    }

    /** Small pages and row groups. Version v overwrites the multiples of 6v + 1, and then those of 11 are deleted. */
    private static void paged(Path folder, boolean vectors) throws Exception {
        TableWriter writer = new TableWriter(folder, Schema.newBuilder()
                .column("id", DataTypes.BIGINT())
                .column("version", DataTypes.INT())
                .column("rank", DataTypes.BIGINT())
                .column("text", DataTypes.STRING())
                .column("list", DataTypes.ARRAY(DataTypes.BIGINT()))
                .primaryKey("id")
                .option("bucket", "1")
                .option("deletion-vectors.enabled", String.valueOf(vectors))
                .option("parquet.page.row.count.limit", "300")
                .option("parquet.dictionary.page.size", "2000")
                .option("parquet.block.size", "300000"));
        for (int i = 1; i <= VERSIONS + 1; i++) {
            int version = i;
            RowKind kind = version > VERSIONS ? RowKind.DELETE : RowKind.INSERT;
            long step = version > VERSIONS ? 11 : version == 1 ? 1 : 6 * version + 1;
            writer.commit(() -> LongStream.iterate(0, id -> id < KEYS, id -> id + step)
                    .mapToObj(id -> GenericRow.ofKind(kind, id, version, id + version * KEYS,
                            id % 7 == 0 ? null : BinaryString.fromString(Long.toHexString(id * 0x9e3779b97f4a7c15L)),
                            new GenericArray(LongStream.range(id, id + id % 3).toArray())))
                    .iterator());
            if (vectors) {
                writer.compact(false);
            }
        }
        writer.expireHistory();
    }

    /** Each file holds a full page of each column. Files overwrite each other in pairs. */
    private static void manyFiles(Path folder) throws Exception {
        TableWriter writer = new TableWriter(folder, Schema.newBuilder()
                .column("id", DataTypes.BIGINT())
                .column("file", DataTypes.INT())
                .column("score", DataTypes.DOUBLE())
                .column("url", DataTypes.STRING())
                .primaryKey("id")
                .option("bucket", "1"));
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < MANY_FILES; i++) {
            int file = i;
            writer.commit(() -> LongStream.range(0, PAGE_ROWS)
                    .mapToObj(row -> GenericRow.of(row * MANY_FILES / 2 + file / 2, file, random.nextDouble(),
                            BinaryString.fromString("/products/" + random.nextInt(10_000_000))))
                    .iterator());
        }
        writer.expireHistory();
    }
}
