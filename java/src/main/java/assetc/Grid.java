package assetc;

import java.util.function.Predicate;

/**
 * A spatial hash for boxes that move often. A move takes constant time and allocates nothing.
 *
 * <p>Each level's cells are four times as wide as those of the level before. A box is stored in the cell of its minimum
 * corner, on the first level where it spans at most two cells each way. All cells share one chained hash table.
 */
final class Grid {
    private static final double MIN_CELL_SIZE = 128;
    private static final int LEVELS = 32;
    private static final int OUTSIDE = -1;

    /** The fields that the grid stores in each of its members. */
    static class Member {
        private int level = OUTSIDE;
        private long column;
        private long row;
        private Member previous;
        private Member next;
    }

    private final int[] countByLevel = new int[LEVELS];
    private Member[] chains = new Member[64];
    private int size;

    /** Adds a member, or moves it. */
    void put(Member member, Box box) {
        long left = cell(box.minX);
        long top = cell(box.minY);
        long right = cell(box.maxX);
        long bottom = cell(box.maxY);
        int level = 0;
        for (; right - left > 1 || bottom - top > 1; level++) {
            left >>= 2;
            top >>= 2;
            right >>= 2;
            bottom >>= 2;
        }
        if (member.level != level || member.column != left || member.row != top) {
            remove(member);
            member.level = level;
            member.column = left;
            member.row = top;
            countByLevel[level]++;
            if (++size > chains.length / 2) {
                grow();
            }
            link(member);
        }
    }

    void remove(Member member) {
        if (member.level == OUTSIDE) {
            return;
        }
        if (member.previous == null) {
            chains[chainOf(member.level, member.column, member.row)] = member.next;
        } else {
            member.previous.next = member.next;
        }
        if (member.next != null) {
            member.next.previous = member.previous;
        }
        countByLevel[member.level]--;
        size--;
        member.level = OUTSIDE;
    }

    /** Visits each member that intersects an area once, and may visit others. Returns false if the visitor stopped. */
    boolean visitNear(Rect area, Predicate<Member> visitor) {
        for (int level = 0; level < LEVELS; level++) {
            if (countByLevel[level] > 0 && !visitLevel(level, area, visitor)) {
                return false;
            }
        }
        return true;
    }

    private boolean visitLevel(int level, Rect area, Predicate<Member> visitor) {
        long left = (cell(area.minX()) >> 2 * level) - 1;
        long top = (cell(area.minY()) >> 2 * level) - 1;
        long right = cell(area.maxX()) >> 2 * level;
        long bottom = cell(area.maxY()) >> 2 * level;
        if ((right - left + 1.0) * (bottom - top + 1.0) > chains.length) {
            return visitAll(level, visitor);
        }
        for (long row = top; row <= bottom; row++) {
            for (long column = left; column <= right; column++) {
                for (Member at = chains[chainOf(level, column, row)]; at != null; at = at.next) {
                    if (at.level == level && at.column == column && at.row == row && !visitor.test(at)) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    private boolean visitAll(int level, Predicate<Member> visitor) {
        for (Member first : chains) {
            for (Member at = first; at != null; at = at.next) {
                if (at.level == level && !visitor.test(at)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** The result is clamped, so that no difference overflows and any box fits on the last level. */
    private static long cell(double at) {
        return Math.max(-1L << 60, Math.min(1L << 60, (long) Math.floor(at / MIN_CELL_SIZE)));
    }

    private int chainOf(int level, long column, long row) {
        long hash = ((column + level) * 0x9E37_79B9_7F4A_7C15L + row) * 0xD6E8_FEB8_6659_FD93L;
        return (int) (hash >>> Long.numberOfLeadingZeros(chains.length - 1));
    }

    private void link(Member member) {
        int chain = chainOf(member.level, member.column, member.row);
        member.previous = null;
        member.next = chains[chain];
        if (member.next != null) {
            member.next.previous = member;
        }
        chains[chain] = member;
    }

    private void grow() {
        Member[] old = chains;
        chains = new Member[2 * old.length];
        for (Member first : old) {
            Member at = first;
            while (at != null) {
                Member following = at.next;
                link(at);
                at = following;
            }
        }
    }
}
