package scant.paimon;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.types.DataTypes;

/**
 * Writes a table of 20 columns whose manifests list about ENTRIES files, in 50 commits. Only
 * partition 0 has data, one file of 20 rows. The others have FILES files each, or 100, which do not exist.
 */
public final class ManyEntries {
    private static final int COLUMNS = 20;
    private static final int COMMITS = 50;

    private ManyEntries() {}

    public static void main(String[] args) throws Exception {
        Path folder = Arguments.newFolder(args, "ManyEntries DIR ENTRIES [FILES]");
        long filesInPartition = args.length > 2 ? Arguments.number(args[2], 1) : 100;
        long partitionsInCommit = Arguments.number(args[1], COMMITS * filesInPartition) / COMMITS / filesInPartition;
        Schema.Builder schema = Schema.newBuilder().primaryKey("c0", "c1").partitionKeys("c0")
                .option("bucket", "1").option("manifest.merge-min-count", "1000");
        for (int column = 0; column < COLUMNS; column++) {
            schema.column("c" + column, DataTypes.INT());
        }
        TableWriter writer = new TableWriter(folder, schema);
        List<GenericRow> rows = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            GenericRow row = new GenericRow(COLUMNS);
            for (int column = 0; column < COLUMNS; column++) {
                row.setField(column, column * i);
            }
            rows.add(row);
        }
        writer.commit(rows);
        DataFileMeta real = writer.table().store().newScan().plan().files().get(0).file();

        int partition = 1;
        for (int commit = 0; commit < COMMITS; commit++) {
            List<CommitMessage> messages = new ArrayList<>();
            for (int i = 0; i < partitionsInCommit; i++) {
                List<DataFileMeta> files = new ArrayList<>();
                for (int file = 0; file < filesInPartition; file++) {
                    files.add(real.rename("data-" + new UUID(partition, file) + "-0.parquet"));
                }
                messages.add(new CommitMessageImpl(BinaryRow.singleColumn(partition++), 0, 1,
                        new DataIncrement(files, List.of(), List.of()), CompactIncrement.emptyIncrement()));
            }
            Commits.commit(writer.table(), messages);
        }
        System.exit(0);
    }
}
