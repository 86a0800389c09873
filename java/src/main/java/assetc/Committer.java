package assetc;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Writes changes to disk, one commit at a time. It blocks searches and edits only while it swaps change sets. */
final class Committer {
    private final Store store;
    private final PendingChanges pending;
    /** The result of the commit in flight: null on success, or the error. */
    private volatile CompletableFuture<Throwable> outcome = CompletableFuture.completedFuture(null);

    Committer(Store store, PendingChanges pending) {
        this.store = store;
        this.pending = pending;
    }

    synchronized void commit() {
        start(Runnable::run);
        rethrow(finishCommit());
    }

    synchronized CompletableFuture<Void> start(Executor executor) {
        store.requireWriter();
        finishCommit();
        Runnable write = pending.writing(this::beginCommit);
        // The caller gets a separate future, so that its callbacks cannot delay the internal one.
        CompletableFuture<Throwable> internal = new CompletableFuture<>();
        CompletableFuture<Void> external = new CompletableFuture<>();
        Consumer<Throwable> fail = error -> {
            internal.complete(error);
            external.completeExceptionally(error);
        };
        outcome = internal;
        attempt(() -> executor.execute(() -> attempt(() -> {
            write.run();
            internal.complete(null);
            external.complete(null);
        }, fail)), fail);
        return external;
    }

    boolean isCommitting() {
        return !outcome.isDone();
    }

    int uncommitted() {
        return pending.reading(() -> pending.uncommitted(outcome.getNow(null) != null));
    }

    synchronized void close() {
        Throwable error = outcome.join();
        outcome = CompletableFuture.completedFuture(null);
        pending.close();
        store.close();
        if (error != null) {
            // The caller may be closing because of this error, and an exception cannot suppress itself, so throw a new
            // one.
            throw store.errors.error(error instanceof AssetException known ? known.reason() : AssetException.Reason.IO,
                    "the last commit failed, and its changes are lost: " + error.getMessage(), error);
        }
    }

    private Runnable beginCommit() {
        List<OpenWorld> worlds = pending.beginCommit();
        Map<String, Object> values = pending.valuesInFlight;
        long nextId = pending.nextId;
        return () -> {
            if (!worlds.isEmpty() || !values.isEmpty()) {
                store.write(transaction -> {
                    writeWorlds(transaction, worlds);
                    values.forEach((key, value) -> Values.write(transaction, key, value));
                    transaction.nextId = nextId;
                });
            }
        };
    }

    private static void writeWorlds(Transaction transaction, List<OpenWorld> worlds) {
        Catalog catalog = Catalog.read(transaction);
        byte[] before = catalog.toBytes();
        for (OpenWorld open : worlds) {
            String name = open.world.name();
            if (catalog.find(name) == null) {
                catalog.sections.add(new Catalog.Section(open.section, name, open.world.hash()));
            }
            SectionWriter.write(transaction, catalog.find(name), open, open.inFlight.byHandle(), open.layersInFlight);
        }
        if (!Arrays.equals(before, catalog.toBytes())) {
            transaction.put(Keys.CATALOG, catalog.toBytes());
        }
    }

    /** Waits for the commit in flight, and returns its error, or null on success. */
    private Throwable finishCommit() {
        Throwable error = outcome.join();
        return pending.writing(() -> {
            pending.finishCommit(error == null);
            outcome = CompletableFuture.completedFuture(null);
            return error;
        });
    }

    private static void attempt(Runnable work, Consumer<Throwable> fail) {
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            fail.accept(e);
        }
    }

    private static void rethrow(Throwable error) {
        if (error instanceof Error fatal) {
            throw fatal;
        } else if (error != null) {
            throw (RuntimeException) error;
        }
    }
}
