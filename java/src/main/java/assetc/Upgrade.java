package assetc;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Brings a save up to date with a build, before one of that build's worlds is opened in it. */
final class Upgrade {
    /** How much must be written before a world can be opened. */
    enum Need {
        NOTHING,
        /** Only what a later patch will go by. The save reads the same without it. */
        NOTES,
        REBASE
    }

    private Upgrade() {
    }

    static Need need(Tree tree, OpenWorld open, Index index) {
        World world = open.world;
        Catalog catalog = Catalog.read(tree);
        catalog.requireProjectOf(world, tree.errors);
        boolean hasStaleNotes = isOtherBuild(catalog, index) || !catalog.project.equals(world.project());
        Catalog.Section section = catalog.find(world.name());
        if (section != null) {
            SpriteChanges changes = new SpriteChanges(tree, section.id, open.sprites);
            if (!section.isOf(world) || changes.needsRebase()) {
                return Need.REBASE;
            }
            hasStaleNotes |= changes.areRecordsStale;
        } else if (!catalog.sections.isEmpty()
                && (isOtherBuild(catalog, index) || catalog.findUnderPreviousName(world) != null)) {
            return Need.REBASE;
        }
        return hasStaleNotes ? Need.NOTES : Need.NOTHING;
    }

    static void apply(Transaction transaction, OpenWorld open, Index index) {
        World world = open.world;
        Catalog catalog = Catalog.read(transaction);
        catalog.requireProjectOf(world, transaction.errors);
        catalog.project = world.project();
        if (isOtherBuild(catalog, index)) {
            WorldMatcher.assign(transaction, catalog, open, index);
            catalog.build = index.worldVersions;
        }
        Catalog.Section section = catalog.find(world.name());
        section = section != null ? section : catalog.findUnderPreviousName(world);
        if (section != null) {
            section.world = world.name();
            SpriteChanges changes = new SpriteChanges(transaction, section.id, open.sprites);
            if (!section.isOf(world) || changes.needsRebase()) {
                new Rebase(transaction, section, open, changes).run();
            } else if (changes.areRecordsStale) {
                changes.writeRecords(transaction, section.id);
            }
        }
        transaction.put(Keys.CATALOG, catalog.toBytes());
    }

    private static boolean isOtherBuild(Catalog catalog, Index index) {
        return index != null && !index.worldVersions.equals(catalog.build);
    }

    /** Returns the sprites that the build does not have, and that a world's objects or cells still show. */
    static List<String> missingSprites(Tree tree, OpenWorld open) {
        List<String> missing = new SpriteChanges(tree, open.section, open.sprites).missing;
        if (missing.isEmpty()) {
            return List.of();
        }
        Set<String> shown = new HashSet<>();
        tree.scan(Keys.table(open.section, Keys.CHANGES), (key, in) -> {
            Change.Sprite sprite = Change.read(in).sprite;
            if (sprite != null) {
                shown.add(sprite.name());
            }
        });
        StoredLayer.readAll(tree, open.section, false).forEach((number, stored) -> {
            Layer.Tiles tiles = open.tilesOf(number);
            for (StoredLayer.Content content : stored.palette()) {
                if (tiles != null && ChangedLayer.picture(content.sprite(), tiles, open.world, open.sprites) == null) {
                    shown.add(content.sprite());
                }
            }
        });
        missing.retainAll(shown);
        return List.copyOf(missing);
    }
}
