package scant.paimon;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.DataTypes;

/**
 * Commits and compacts as fast as it can, and prints a line after each round. Round r sets every
 * one of 100 rows, over two partitions of two buckets, to r. A snapshot never mixes two rounds.
 */
public final class LiveWriter {
    private LiveWriter() {}

    public static void main(String[] args) throws Exception {
        Path folder = Arguments.newFolder(args, "LiveWriter DIR ROUNDS");
        long rounds = Arguments.number(args[1], 1);
        TableWriter writer = new TableWriter(folder, Schema.newBuilder()
                .column("id", DataTypes.INT()).column("part", DataTypes.INT()).column("round", DataTypes.INT())
                .primaryKey("part", "id").partitionKeys("part").option("bucket", "2")
                .option("num-sorted-run.compaction-trigger", "3").option("manifest.merge-min-count", "4"));
        for (int round = 1; round <= rounds; round++) {
            List<GenericRow> rows = new ArrayList<>();
            for (int id = 0; id < 100; id++) {
                rows.add(GenericRow.of(id, id % 2, round));
            }
            Commits.write(Commits.compacting(writer.table()), rows);
            System.out.println(round);
        }
        System.exit(0);
    }
}
