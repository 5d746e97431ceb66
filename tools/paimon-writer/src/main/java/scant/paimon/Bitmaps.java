package scant.paimon;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.apache.paimon.shade.org.roaringbitmap.longlong.Roaring64Bitmap;

/** Reads a 64-bit bitmap that Scant wrote, and saves its values and Java's own bytes for it. */
final class Bitmaps {
    private Bitmaps() {}

    public static void main(String[] args) throws Exception {
        Path folder = Files.createDirectories(Arguments.newFolder(args, "Bitmaps DIR BASE64"));
        Roaring64Bitmap read = new Roaring64Bitmap();
        read.deserialize(new DataInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(args[1]))));
        Roaring64Bitmap rebuilt = new Roaring64Bitmap();
        List<String> lines = new ArrayList<>();
        for (long value : read.toArray()) {
            // A look-up and a removal go by the tree's labels, which a walk does not read.
            if (read.contains(value)) {
                lines.add(Long.toUnsignedString(value));
            }
            read.removeLong(value);
            rebuilt.addLong(value);
        }
        if (!read.isEmpty()) {
            Arguments.fail("values are left after all were removed");
        }
        Files.write(folder.resolve("values"), lines);
        rebuilt.runOptimize();
        try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(folder.resolve("bytes")))) {
            rebuilt.serialize(out);
        }
    }
}
