package scant.paimon;

import static org.apache.paimon.data.BinaryString.fromString;
import static org.apache.paimon.types.DataTypes.*;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowKind;

/** The kinds of table that Histories writes in turn. */
enum Scenario {
    APPEND,
    APPEND_VECTORS,
    ALL_TYPES,
    DEDUPLICATE,
    VECTORS,
    SEQUENCE_FIELD,
    STALE_VERSIONS,
    FIRST_ROW,
    PARTIAL_UPDATE,
    SEQUENCE_GROUPS,
    GROUPS_WITH_FUNCTIONS,
    AGGREGATE_SCALARS,
    AGGREGATE_COLLECTIONS,
    FAILING_FUNCTIONS,
    CASTS;

    FileStoreTable write(Design d, Path folder) throws Exception {
        switch (this) {
            case APPEND -> d.keys(false).freeColumns(4);
            case APPEND_VECTORS -> d.keys(false).freeColumns(3).deletionVectors();
            case ALL_TYPES -> allTypes(d);
            case DEDUPLICATE -> deduplicate(d);
            case VECTORS -> d.keys(true).freeColumns(4).deletionVectors();
            case SEQUENCE_FIELD -> d.keys(true).freeColumns(3).sequenceField().maybeLookup();
            case FIRST_ROW -> firstRow(d);
            case PARTIAL_UPDATE -> partialUpdate(d);
            case SEQUENCE_GROUPS, GROUPS_WITH_FUNCTIONS -> sequenceGroups(d, this == GROUPS_WITH_FUNCTIONS);
            case AGGREGATE_SCALARS, AGGREGATE_COLLECTIONS -> aggregation(d, this == AGGREGATE_COLLECTIONS);
            case FAILING_FUNCTIONS -> failingFunctions(d);
            case STALE_VERSIONS -> {
                return staleVersions(d, folder);
            }
            case CASTS -> {
                return Casts.write(d, folder);
            }
        }
        return new History(d, folder).write();
    }

    private static void allTypes(Design d) {
        int i = 0;
        for (DataType type : d.keys(true).allTypes()) {
            d.column(Design.FREE + i++, type);
        }
    }

    private static void deduplicate(Design d) {
        if (d.keys(true).freeColumns(4).oneIn(4)) {
            d.lastOptions.put("ignore-delete", "true");
        }
    }

    private static void firstRow(Design d) {
        d.keys(true).freeColumns(3).option("merge-engine", "first-row").option("ignore-delete", true);
        d.hidesLevel0 = true;
    }

    private static void partialUpdate(Design d) {
        d.keys(true).freeColumns(5).option("merge-engine", "partial-update");
        if (d.oneIn(4)) {
            d.sequenceField();
        }
        switch (d.round % 3) {
            case 0 -> d.maybeLookup().option("partial-update.remove-record-on-delete", true);
            case 1 -> {
                d.mayFail = true;
                d.lastOptions.put("ignore-delete", "true");
            }
            default -> {
                d.mayFail = d.oneIn(3);
                d.retractions = d.mayFail ? d.retractions : List.of();
            }
        }
    }

    private static void sequenceGroups(Design d, boolean hasFunctions) {
        d.keys(true).option("merge-engine", "partial-update").maybeLookup();
        List<List<String>> groups = List.of(new ArrayList<>(List.of("a")), new ArrayList<>(List.of("b")));
        d.column("a", d.anyType()).fewValues("g0", d.sequenceType(), 5).fewValues("g1", d.sequenceType(), 3)
                .column("b", d.anyType()).fewValues("g2", d.sequenceType(), 3).freeColumns(2);
        if (hasFunctions) {
            for (String name : new Functions(d, true).scalars().collections().columns()) {
                d.any(groups).add(name);
                // A merged retraction can hold a zero, and a compaction would fail to divide by it.
                if (name.contains("product")) {
                    d.option("fields." + name + ".ignore-retract", true);
                }
            }
        } else if (d.oneIn(3)) {
            d.option("fields.default-aggregate-function", "last_non_null_value");
        }
        d.option("fields.g0.sequence-group", String.join(",", groups.get(0)))
                .option("fields.g2,g1.sequence-group", String.join(",", groups.get(1)));
        if (d.round % 2 == 0) {
            d.option("partial-update.remove-record-on-sequence-group", d.any(List.of("g0", "g1", "g0,g2")));
        } else if (d.oneIn(4)) {
            d.lastOptions.put("ignore-delete", "true");
        }
    }

    private static void aggregation(Design d, boolean hasCollections) {
        d.keys(true).freeColumns(2).option("merge-engine", "aggregation").maybeLookup();
        boolean removes = d.round % 3 == 1;
        if (removes) {
            // Paimon allows no ignore-retract with this, and most functions cannot retract.
            d.option("aggregation.remove-record-on-delete", true).retractions = List.of(RowKind.DELETE);
        }
        if (d.oneIn(4)) {
            d.sequenceField();
        }
        if (d.oneIn(3)) {
            d.option("fields.default-aggregate-function", "last_value");
        }
        Functions functions = new Functions(d, !removes);
        if (hasCollections) {
            functions.collections();
        } else {
            functions.scalars();
        }
    }

    private static void failingFunctions(Design d) {
        d.keys(true).option("merge-engine", "aggregation").mayFail = true;
        new Functions(d, false).scalars().extremes();
    }

    /** Every order starts open, and most are closed or deleted in a later level-0 file. */
    private static FileStoreTable staleVersions(Design d, Path folder) throws Exception {
        d.column("k0", INT()).column("status", STRING()).column("rank", INT()).option("bucket", 1)
                .option("parquet.page.row.count.limit", 20).option("file.format", d.allowsAvro ? "avro" : "parquet");
        TableWriter writer = new TableWriter(folder, d.schema.primaryKey("k0"));
        int files = d.random.nextInt(4, 9);
        int keys = d.random.nextInt(200, 1500);
        for (int version = 0; version < 2 * files; version++) {
            List<GenericRow> rows = new ArrayList<>();
            boolean isFirst = version < files;
            for (int key = version % files; key < keys; key += files) {
                if (isFirst || key < keys / 2 || !d.oneIn(10)) {
                    RowKind kind = !isFirst && d.oneIn(4) ? RowKind.DELETE : RowKind.INSERT;
                    rows.add(GenericRow.ofKind(kind, key, fromString(isFirst ? "open" : "closed"), version));
                }
            }
            writer.commit(rows);
        }
        return writer.table();
    }
}
