package scant.paimon;

import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.DataTypes;

/** Eight overlapping level-0 files in each bucket, with Paimon's default Parquet settings. */
public final class BenchTable {
    private static final int FILES = 8;
    private static final double OVERWRITTEN = 0.2;
    private static final long START_MICROS = 1_767_225_600_000_000L;
    private static final String[] KINDS = {"view", "click", "search", "cart", "purchase", "refund"};

    private BenchTable() {}

    public static void main(String[] args) throws Exception {
        Path folder = Arguments.newFolder(args, "BenchTable DIR ROWS [BUCKETS]");
        write(folder, Arguments.number(args[1], 100), args.length > 2 ? Arguments.number(args[2], 1) : 1);
    }

    private static void write(Path folder, long rows, long buckets) throws Exception {
        TableWriter writer = new TableWriter(folder, Schema.newBuilder()
                .column("id", DataTypes.BIGINT())
                .column("user_id", DataTypes.INT())
                .column("kind", DataTypes.STRING())
                .column("score", DataTypes.DOUBLE())
                .column("amount", DataTypes.DECIMAL(12, 2))
                .column("created_at", DataTypes.TIMESTAMP(6))
                .column("url", DataTypes.STRING())
                .column("is_mobile", DataTypes.BOOLEAN())
                .primaryKey("id")
                .option("bucket", Long.toString(buckets)));
        for (int i = 0; i < FILES; i++) {
            int file = i;
            long count = (rows + FILES - 1 - file) / FILES;
            SplittableRandom random = new SplittableRandom(-1 - file);
            writer.commit(() -> LongStream.range(0, count)
                    .mapToObj(group -> row(key(group, file, random), random)).iterator());
        }
    }

    /**
     * Each group of eight keys is dealt to the files in an order of its own, so that a merge cannot
     * guess which file comes next. Now and then a file takes the key of an earlier file instead.
     */
    private static long key(long group, int file, SplittableRandom random) {
        SplittableRandom dealer = new SplittableRandom(group);
        int[] order = new int[FILES];
        for (int i = 0; i < FILES; i++) {
            int j = dealer.nextInt(i + 1);
            order[i] = order[j];
            order[j] = i;
        }
        boolean overwrites = file > 0 && random.nextDouble() < OVERWRITTEN;
        return group * FILES + order[overwrites ? random.nextInt(file) : file];
    }

    private static GenericRow row(long id, SplittableRandom random) {
        return GenericRow.of(
                id,
                random.nextInt(1_000_000),
                BinaryString.fromString(KINDS[random.nextInt(KINDS.length)]),
                random.nextDouble(),
                random.nextInt(10) == 0 ? null : Decimal.fromUnscaledLong(random.nextInt(1_000_000), 12, 2),
                Timestamp.fromMicros(START_MICROS + id * 1_000_000 + random.nextInt(1_000_000)),
                BinaryString.fromString("/products/" + random.nextInt(10_000_000)),
                random.nextBoolean());
    }
}
