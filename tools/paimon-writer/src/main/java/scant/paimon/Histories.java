package scant.paimon;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.system.AuditLogTable;

/**
 * Writes a table with a random history for each seed, and saves what Java Paimon reads from it.
 *
 * <p>In expected/TABLE, the names are latest, audit_log and snapshot-N. NAME.jsonl has the rows, and
 * NAME.error the cause if Java fails. Then each column is tried alone, as column-COLUMN.
 */
final class Histories {
    private Histories() {}

    public static void main(String[] args) throws Exception {
        Path folder = Arguments.newFolder(args, "Histories DIR FIRST_SEED COUNT");
        long first = Arguments.number(args[1], 0);
        long count = Arguments.number(args[2], 1);
        List<String> failed = new ArrayList<>();
        for (long seed = first; seed < first + count; seed++) {
            Scenario scenario = Scenario.values()[(int) (seed % Scenario.values().length)];
            String name = scenario.name().toLowerCase() + "_" + seed;
            Random random = new Random(seed * 0x9E3779B97F4A7C15L);
            try {
                Design design = new Design(random, (int) (seed / Scenario.values().length));
                FileStoreTable table = scenario.write(design, folder.resolve("default.db").resolve(name));
                saveReads(table, Files.createDirectories(folder.resolve("expected").resolve(name)), random);
            } catch (Exception e) {
                failed.add(name);
                new IllegalStateException("cannot write " + name, e).printStackTrace();
            }
        }
        if (!failed.isEmpty()) {
            Arguments.fail("cannot write " + failed);
        }
    }

    private static void saveReads(FileStoreTable table, Path folder, Random random) throws Exception {
        if (!save(table, table.rowType().getFieldNames(), folder, "latest")) {
            for (String column : table.rowType().getFieldNames()) {
                List<String> columns = new ArrayList<>(table.primaryKeys());
                if (!columns.contains(column)) {
                    columns.add(column);
                    save(table, columns, folder, "column-" + column);
                }
            }
            return;
        }
        Table log = new AuditLogTable(table);
        save(log, log.rowType().getFieldNames(), folder, "audit_log");
        if (table.latestSnapshot().isPresent()) {
            long id = 1 + random.nextLong(table.latestSnapshot().get().id());
            Table past = table.copy(Map.of("scan.snapshot-id", String.valueOf(id)));
            save(past, past.rowType().getFieldNames(), folder, "snapshot-" + id);
        }
    }

    private static boolean save(Table table, List<String> columns, Path folder, String name) throws Exception {
        try {
            ExpectedRows.save(table, table.rowType().project(columns), folder.resolve(name + ".jsonl"));
            return true;
        } catch (RuntimeException e) {
            Files.writeString(folder.resolve(name + ".error"), e + " at " + List.of(e.getStackTrace()));
            return false;
        }
    }
}
