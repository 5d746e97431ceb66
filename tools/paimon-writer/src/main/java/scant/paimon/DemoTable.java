package scant.paimon;

import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;

/** Orders that eight commits place, move along and cancel. Small pages let a limit show its saving. */
final class DemoTable {
    private static final int COMMITS = 8;
    private static final int ORDERS = 20_000;
    private static final String[] STATUSES = {"placed", "paid", "shipped", "delivered"};
    private static final String[] CITIES = {
        "Accra", "Berlin", "Lima", "Lisbon", "Osaka", "Oslo", "Perth", "Quito"
    };

    private DemoTable() {}

    public static void main(String[] args) throws Exception {
        Path folder = Arguments.newFolder(args, "DemoTable DIR");
        TableWriter writer = new TableWriter(folder, Schema.newBuilder()
                .column("id", DataTypes.BIGINT())
                .column("city", DataTypes.STRING())
                .column("status", DataTypes.STRING())
                .column("amount", DataTypes.DECIMAL(8, 2))
                .column("ordered_on", DataTypes.DATE())
                .primaryKey("id")
                .option("bucket", "1")
                .option("parquet.page.row.count.limit", "400"));
        List<List<GenericRow>> commits = new ArrayList<>();
        for (int i = 0; i < COMMITS; i++) {
            commits.add(new ArrayList<>());
        }
        Random random = new Random(1);
        for (long id = 1; id <= ORDERS; id++) {
            addHistory(id, commits, random);
        }
        for (List<GenericRow> rows : commits) {
            writer.commit(rows);
        }
        writer.expireHistory();
    }

    private static void addHistory(long id, List<List<GenericRow>> commits, Random random) {
        BinaryString city = BinaryString.fromString(CITIES[random.nextInt(CITIES.length)]);
        Decimal amount = Decimal.fromUnscaledLong(499 + 500 * random.nextInt(60), 8, 2);
        int day = (int) (LocalDate.of(2026, 1, 1).toEpochDay() + id / 200);
        int commit = random.nextInt(COMMITS);
        for (int step = 0; step < STATUSES.length && commit < COMMITS; step++) {
            RowKind kind = step == 0 ? RowKind.INSERT
                    : random.nextInt(8) == 0 ? RowKind.DELETE : RowKind.UPDATE_AFTER;
            commits.get(commit).add(
                    GenericRow.ofKind(kind, id, city, BinaryString.fromString(STATUSES[step]), amount, day));
            if (kind == RowKind.DELETE) {
                return;
            }
            commit += 1 + random.nextInt(COMMITS);
        }
    }
}
