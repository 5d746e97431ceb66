package scant.paimon;

import static org.apache.paimon.types.DataTypeFamily.*;
import static org.apache.paimon.types.DataTypeRoot.*;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowType;

/** Adds, drops, renames and retypes a table's free columns and the fields inside them. */
final class SchemaChanges {
    private final Design d;
    /** A field changes type once, since two casts that Paimon allows may not make a third. */
    private final Set<Integer> retyped = new HashSet<>();

    SchemaChanges(Design design) {
        d = design;
    }

    void apply(TableWriter writer) throws Exception {
        for (int n = d.random.nextInt(1, 5); n > 0; n--) {
            List<DataField> free = writer.table().rowType().getFields().stream()
                    .filter(field -> field.name().startsWith(Design.FREE)).toList();
            writer.alter(change(List.of(), free));
        }
    }

    private SchemaChange change(List<String> parent, List<DataField> fields) {
        // Names are reused, so that only ids can tell old columns from new ones.
        String unused = Stream.iterate(0, i -> i + 1).map(i -> Design.FREE + i)
                .filter(name -> fields.stream().noneMatch(field -> field.name().equals(name))).findFirst().orElseThrow();
        SchemaChange add = SchemaChange.addColumn(path(parent, unused), d.any(d.scalars()), null, null);
        if (fields.isEmpty()) {
            return add;
        }
        DataField field = d.any(fields);
        List<String> inner = new ArrayList<>(List.of(path(parent, field.name())));
        DataType type = field.type();
        while (type instanceof ArrayType || type instanceof MapType) {
            inner.add(type instanceof ArrayType ? "element" : "value");
            type = type instanceof ArrayType array ? array.getElementType() : ((MapType) type).getValueType();
        }
        if (type instanceof RowType row && !d.oneIn(4)) {
            return change(inner, row.getFields());
        }
        DataType from = type;
        List<DataType> targets = d.scalars().stream().filter(to -> alwaysCasts(from, to)).toList();
        return switch (d.random.nextInt(6)) {
            case 0 -> add;
            case 1 -> fields.size() > 1 ? SchemaChange.dropColumn(path(parent, field.name())) : add;
            case 2 -> SchemaChange.renameColumn(path(parent, field.name()), unused);
            default -> targets.isEmpty() || !retyped.add(field.id()) ? add
                    : SchemaChange.updateColumnType(inner.toArray(String[]::new), d.any(targets), true);
        };
    }

    /** Leaves out the casts that some random values would fail or turn NULL, which breaks a compaction. Casts covers those. */
    private static boolean alwaysCasts(DataType from, DataType to) {
        return Casts.isRead(from, to)
                && !(from.is(CHARACTER_STRING) && !to.isAnyOf(CHARACTER_STRING, BINARY_STRING))
                && !(from.is(BINARY_STRING) && to.is(CHARACTER_STRING))
                && !(to.is(DECIMAL) && (from.is(APPROXIMATE_NUMERIC) || DataTypeChecks.getPrecision(to) < 38))
                && !(from.is(BIGINT) && to.is(TIMESTAMP));
    }

    private static String[] path(List<String> parent, String name) {
        return Stream.concat(parent.stream(), Stream.of(name)).toArray(String[]::new);
    }
}
