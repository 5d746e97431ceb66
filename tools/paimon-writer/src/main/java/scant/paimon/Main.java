package scant.paimon;

import java.nio.file.Files;
import java.nio.file.Path;

/** The command line; scripts/paimon-writer.sh runs it. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws Exception {
        if (args.length == 3 && args[0].equals("bench") && args[2].matches("[1-9][0-9]{1,9}")) {
            BenchTable.write(newFolder(args[1]), Long.parseLong(args[2]));
        } else if (args.length == 2 && args[0].equals("demo")) {
            DemoTable.write(newFolder(args[1]));
        } else if (args.length == 2 && args[0].equals("testdata")) {
            new TestTables(newFolder(args[1])).write();
        } else {
            fail("usage: paimon-writer.sh bench DIR ROWS (10 or more) | demo DIR | testdata DIR");
        }
    }

    private static Path newFolder(String name) {
        Path folder = Path.of(name).toAbsolutePath();
        String[] entries = folder.toFile().list();
        if (Files.exists(folder) && (entries == null || entries.length > 0)) {
            fail(name + " is not an empty folder: remove it first");
        }
        return folder;
    }

    private static void fail(String message) {
        System.err.println(message);
        System.exit(2);
    }
}
