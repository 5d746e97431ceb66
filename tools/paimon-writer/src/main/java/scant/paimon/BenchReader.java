package scant.paimon;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.utils.CloseableIterator;

/** Java Paimon's reader as a peer on a BenchTable. bench/paimon_peers.go describes the requests. */
public final class BenchReader {
    private static final int LIMIT = 10;

    private final Table forLimit;
    private final Table forAll;

    private BenchReader(String folder) {
        Table table = FileStoreTableFactory.create(LocalFileIO.create(), new Path(folder));
        // No other size that was tried is faster.
        forLimit = table.copy(Map.of("read.batch-size", "16"));
        forAll = table.copy(Map.of("read.batch-size", "8192"));
    }

    public static void main(String[] args) throws Exception {
        if (args.length != 1) {
            Arguments.fail("usage: scripts/paimon-writer.sh BenchReader TABLE");
        }
        BenchReader reader = new BenchReader(args[0]);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String request; (request = requests.readLine()) != null; ) {
            System.out.println("[\"" + reader.answer(request) + "\"]");
        }
    }

    private String answer(String request) throws Exception {
        boolean limited = request.endsWith("limit");
        if (request.startsWith("count")) {
            return Long.toString(read(limited, row -> {}));
        }
        long[] totals = new long[9];
        totals[0] = read(limited, row -> {
            totals[1] += row.getLong(0);
            totals[2] += row.getInt(1);
            totals[3] += row.getString(2).numChars();
            totals[4] += (long) (row.getDouble(3) * 1e6);
            totals[5] += row.isNullAt(4) ? 0 : row.getDecimal(4, 12, 2).toUnscaledLong();
            totals[6] += row.getTimestamp(5, 6).toMicros() & 0xffffff;
            totals[7] += row.getString(6).numChars();
            totals[8] += row.getBoolean(7) ? 1 : 0;
        });
        return Arrays.stream(totals).mapToObj(Long::toString).collect(Collectors.joining("|"));
    }

    /** Plans and reads the newest snapshot, and returns the number of rows. */
    private long read(boolean limited, Consumer<InternalRow> visit) throws Exception {
        ReadBuilder read = limited ? forLimit.newReadBuilder().withLimit(LIMIT) : forAll.newReadBuilder();
        long count = 0;
        try (CloseableIterator<InternalRow> rows =
                read.newRead().createReader(read.newScan().plan()).toCloseableIterator()) {
            for (; (!limited || count < LIMIT) && rows.hasNext(); count++) {
                visit.accept(rows.next());
            }
        }
        return count;
    }
}
