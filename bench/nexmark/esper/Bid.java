import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** The columns that the patterns read. Times are milliseconds since 1970. */
public final class Bid {
    private final long auction;
    private final long bidder;
    private final long price;
    private final long time;

    Bid(String line) {
        String[] fields = line.split(",");
        auction = Long.parseLong(fields[0]);
        bidder = Long.parseLong(fields[1]);
        price = Long.parseLong(fields[2]);
        time = LocalDateTime.parse(fields[5].replace(' ', 'T')).toInstant(ZoneOffset.UTC).toEpochMilli();
    }

    public long getAuction() {
        return auction;
    }

    public long getBidder() {
        return bidder;
    }

    public long getPrice() {
        return price;
    }

    public long getTime() {
        return time;
    }
}
