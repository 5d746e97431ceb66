package scant.paimon;

import java.nio.file.Files;
import java.nio.file.Path;

/** Checks the command line that scripts/paimon-writer.sh hands to a class. */
final class Arguments {
    private Arguments() {}

    /**
     * Returns the first argument, a folder that must be absent or empty. The usage is the class's
     * name and one word for each argument, as in "BenchTable DIR ROWS [BUCKETS]".
     */
    static Path newFolder(String[] args, String usage) {
        int needed = usage.split(" \\[")[0].split(" ").length - 1;
        if (args.length < needed || args.length > usage.split(" ").length - 1) {
            fail("usage: scripts/paimon-writer.sh " + usage);
        }
        Path folder = Path.of(args[0]).toAbsolutePath();
        String[] entries = folder.toFile().list();
        if (Files.exists(folder) && (entries == null || entries.length > 0)) {
            fail(args[0] + " is not an empty folder: remove it first");
        }
        return folder;
    }

    /** Returns an argument that must be a whole number, and no less than the minimum. */
    static long number(String text, long minimum) {
        if (!text.matches("[0-9]{1,18}") || Long.parseLong(text) < minimum) {
            fail(text + " is not a whole number of " + minimum + " or more");
        }
        return Long.parseLong(text);
    }

    static void fail(String message) {
        System.err.println(message);
        System.exit(2);
    }
}
