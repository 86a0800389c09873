package assetc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The record that says which project a save belongs to, and which worlds it has changes to. */
final class Catalog {
    /** What the index says of a world. */
    record Version(String hash, Signature signature) {
    }

    /** The part of a save that holds one world's changes. */
    static final class Section {
        final int id;
        String world;
        /** The hash of the world file that the section's slots refer to. */
        byte[] base;
        /** Whether it has a fingerprint of every object in that file. */
        boolean isComplete;
        /** Whether another section has taken over the world of its name. */
        boolean isDisplaced;

        Section(int id, String world, byte[] base) {
            this.id = id;
            this.world = world;
            this.base = base;
        }

        boolean isOf(World built) {
            return Arrays.equals(base, built.blocks.header.hash);
        }
    }

    final List<Section> sections = new ArrayList<>();
    String project;
    /** The index's worlds when sections were last assigned to them. */
    Map<String, Version> build = new TreeMap<>(Text.ORDER);

    Catalog(String project) {
        this.project = project;
    }

    static Catalog read(Tree tree) {
        ByteReader in = tree.get(Keys.CATALOG);
        if (in == null) {
            throw tree.errors.damaged("it has no catalog");
        }
        Catalog catalog = new Catalog(in.readText());
        for (int left = in.readLength(); left > 0; left--) {
            catalog.build.put(in.readText(), new Version(in.readText(), Signature.read(in)));
        }
        for (int left = in.readLength(); left > 0; left--) {
            boolean[] flags = in.readFlags(2);
            Section section = new Section((int) in.readVarint(), in.readText(), in.readBytes(32));
            section.isComplete = flags[0];
            section.isDisplaced = flags[1];
            catalog.sections.add(section);
        }
        return catalog;
    }

    byte[] toBytes() {
        ByteWriter out = new ByteWriter().writeText(project).writeVarint(build.size());
        build.forEach((name, world) -> world.signature().write(out.writeText(name).writeText(world.hash())));
        out.writeVarint(sections.size());
        for (Section section : sections) {
            out.writeFlags(section.isComplete, section.isDisplaced).writeVarint(Integer.toUnsignedLong(section.id));
            out.writeText(section.world).writeBytes(section.base);
        }
        return out.toBytes();
    }

    /** Returns the section that has a world's changes, or null. */
    Section find(String world) {
        return sections.stream().filter(section -> section.world.equals(world) && !section.isDisplaced).findFirst()
                .orElse(null);
    }

    /** Returns the section that has the changes to a world under a name that it used to have, or null. */
    Section findUnderPreviousName(World world) {
        return world.levelTable().previousWorldNames.stream().map(this::find).filter(Objects::nonNull).findFirst()
                .orElse(null);
    }

    /** Returns the sorted names of the sections that have no world. The index may be null. */
    List<String> orphanedWorlds(Index index, String current) {
        Map<String, Version> worlds = index == null ? build : index.worldVersions;
        return Lists.of(sections.stream().filter(section -> section.isDisplaced
                || !worlds.isEmpty() && !worlds.containsKey(section.world) && !section.world.equals(current))
                .map(section -> section.world).sorted(Text.ORDER));
    }

    void requireProjectOf(World world, FileErrors errors) {
        if (!project.equals(world.project()) && !world.levelTable().previousProjectNames.contains(project)) {
            throw errors.error(AssetException.Reason.OTHER_WORLD, "it is a save of the project named \"" + project
                    + "\"; use another save, or add that name to the project's `previous_names`");
        }
    }
}
