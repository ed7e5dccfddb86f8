package io.outboxee.internal.admin;

import io.outboxee.internal.config.SubscriptionName;
import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.Status;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * The exact rows that a search found, with the status that each had. A replay or a discard uses this instead of the
 * filter, which could by then match rows that the operator never saw. It is packed as text, a byte or two a row, so
 * that the console's page can carry it from the count to the confirmation, on any node.
 *
 * @param batches oldest first, each of {@link #BATCH} events at most
 */
public record Snapshot(List<String> batches) {

    public static final int BATCH = 500;

    // An event may have a copy in each queue.
    private static final int MOST_ROWS = 200 * BATCH;
    private static final List<Status> STATUSES = List.of(Status.PENDING, Status.PUBLISHED, Status.FAILED);

    public static Snapshot parse(String text) {
        return new Snapshot(text.isEmpty() ? List.of() : List.of(text.split("\\.", -1)));
    }

    /** One batch. Each id is written as the step from the last, which packs well. */
    public static String pack(List<Match> events) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)))) {
            out.writeShort(events.size());
            long lastEvent = 0;
            long lastRow = 0;
            for (Match event : events) {
                out.writeLong(event.id() - lastEvent);
                lastEvent = event.id();
                out.writeByte(STATUSES.indexOf(event.status()));
                out.writeShort(event.rows().size());
                for (RowRef row : event.rows()) {
                    out.writeUTF(Objects.requireNonNullElse(row.queue(), ""));
                    if (row.queue() != null) {
                        out.writeLong(row.id() - lastRow);
                        lastRow = row.id();
                    }
                }
            }
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.toByteArray());
    }

    /** Throws {@link IllegalArgumentException} unless {@link #pack} made it. */
    public static List<Match> unpack(String batch) {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new InflaterInputStream(
                new ByteArrayInputStream(Base64.getUrlDecoder().decode(batch)))))) {
            List<Match> events = read(in);
            // Reading to the end checks the checksum.
            if (in.read() >= 0) {
                throw new IOException("more follows it");
            }
            return events;
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException damaged) {
            throw new IllegalArgumentException("it is damaged or incomplete", damaged);
        }
    }

    private static List<Match> read(DataInputStream in) throws IOException {
        List<Match> events = new ArrayList<>();
        long lastEvent = 0;
        long lastRow = 0;
        int allRows = 0;
        for (int left = Objects.checkIndex(in.readShort(), BATCH + 1); left > 0; left--) {
            lastEvent += in.readLong();
            Status status = STATUSES.get(in.readByte());
            List<RowRef> rows = new ArrayList<>();
            for (int more = in.readShort(); more > 0; more--) {
                Objects.checkIndex(allRows++, MOST_ROWS);
                String queue = in.readUTF();
                if (queue.isEmpty()) {
                    rows.add(RowRef.inOutbox(lastEvent));
                } else {
                    lastRow += in.readLong();
                    rows.add(new RowRef(SubscriptionName.checked(queue), lastRow));
                }
            }
            events.add(new Match(lastEvent, status, rows));
        }
        return events;
    }

    /** What {@link #parse} reads. */
    public String text() {
        return String.join(".", batches);
    }
}
