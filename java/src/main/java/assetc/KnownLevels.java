package assetc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The levels that a world had, and which of them a new build plainly still has. */
final class KnownLevels {
    /** The hashes of a level's file and of its name. */
    record Name(int file, int name) {
        static Name of(Level level) {
            return new Name(Hashes.of(level.source()), Hashes.of(level.name()));
        }
    }

    /** The new level that each old one was recognised as, and the names of all those. */
    final Map<Name, Level> levels = new HashMap<>();
    final Set<Name> takenLevels = new HashSet<>();
    /** The new file for each old one that had such a level. */
    final Map<Integer, Integer> files = new HashMap<>();
    /** The old files whose editor gives out ids that are never used again. */
    final Set<Integer> withUniqueIds = new HashSet<>();

    private final Set<Integer> takenFiles = new HashSet<>();
    private final Set<Integer> oldFiles = new HashSet<>();
    private final Set<Integer> newFiles = new HashSet<>();

    KnownLevels(Tree tree, int section, List<Fingerprint> objects, World world) {
        ByteReader in = tree.get(Keys.table(section, Keys.LEVELS));
        boolean isRenamed = in != null && in.readInt() != Hashes.of(world.name());
        List<Signature.Named<Name>> olds = read(in);
        List<Signature.Named<Name>> news = list(world);
        Map<Integer, List<Fingerprint>> byFile = objects.stream().collect(Collectors.groupingBy(Fingerprint::level));
        Map<Integer, Integer> found = Signature.recognise(olds, news,
                name -> new Sample(byFile.getOrDefault(name.file(), List.of())).shareKept(world, name.file()));
        // Whatever showed that the world was renamed shows the same of its only level.
        if (olds.size() == 1 && news.size() == 1 && isRenamed) {
            found.put(0, 0);
        }
        news.forEach(next -> newFiles.add(next.name().file()));
        for (int index = 0; index < olds.size(); index++) {
            Name name = olds.get(index).name();
            oldFiles.add(name.file());
            if (olds.get(index).signature().id() != 0) {
                withUniqueIds.add(name.file());
            }
            if (found.containsKey(index)) {
                Name newName = news.get(found.get(index)).name();
                levels.put(name, world.levels().get(found.get(index)));
                takenLevels.add(newName);
                files.putIfAbsent(name.file(), newName.file());
                takenFiles.add(newName.file());
            }
        }
    }

    /** Returns the file to look in first for an old one's objects, or null. File 0 stands for all rows. */
    Integer firstChoice(int file) {
        boolean isFree = file == 0 || newFiles.contains(file) && !takenFiles.contains(file);
        return files.getOrDefault(file, isFree ? Integer.valueOf(file) : null);
    }

    /** Returns whether no old level can be in a new file. */
    boolean isVacant(int file) {
        return !takenFiles.contains(file) && (!oldFiles.contains(file) || files.containsKey(file));
    }

    /** Returns whether its objects may show that an old file has become a new one.  */
    boolean mayBecome(int old, int next) {
        return files.containsKey(old) ? files.get(old) == next : !takenFiles.contains(next);
    }

    /** Notes a world's levels in a section, unless that has been done. */
    static void remember(Transaction transaction, int section, World world) {
        byte[] key = Keys.table(section, Keys.LEVELS);
        if (!world.levels().isEmpty() && transaction.get(key) == null) {
            ByteWriter out = new ByteWriter().writeInt(Hashes.of(world.name())).writeVarint(world.levels().size());
            for (Signature.Named<Name> level : list(world)) {
                level.signature().write(out.writeInt(level.name().file()).writeInt(level.name().name()));
            }
            transaction.put(key, out.toBytes());
        }
    }

    private static List<Signature.Named<Name>> read(ByteReader in) {
        List<Signature.Named<Name>> levels = new ArrayList<>();
        for (int left = in == null ? 0 : in.readLength(); left > 0; left--) {
            levels.add(new Signature.Named<>(new Name(in.readInt(), in.readInt()), Signature.read(in)));
        }
        return levels;
    }

    private static List<Signature.Named<Name>> list(World world) {
        List<Signature.Named<Name>> levels = new ArrayList<>();
        for (Level level : world.levels()) {
            levels.add(new Signature.Named<>(Name.of(level), world.levelTable().signatures.get(levels.size())));
        }
        return levels;
    }
}
