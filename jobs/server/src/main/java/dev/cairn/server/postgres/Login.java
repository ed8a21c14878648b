package dev.cairn.server.postgres;

import dev.cairn.error.UserError;
import dev.cairn.server.Monitor;
import dev.cairn.server.auth.Scram;
import dev.cairn.server.auth.User;
import dev.cairn.server.auth.Users;
import dev.cairn.server.engine.Failure;
import dev.cairn.server.sql.SqlState;
import dev.cairn.server.sql.VirtualTable;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import javax.net.ssl.SSLContext;

/** The start of a connection: TLS, the client's parameters, and its proof of a password. */
record Login(Optional<SSLContext> tls, Users users, Monitor monitor) {
  private static final int VERSION = 3 << 16;
  private static final int CANCEL = 80877102;
  private static final int ASKS_FOR_TLS = 80877103;
  private static final int ASKS_FOR_GSS = 80877104;

  /** A client that has not logged in gets little memory. */
  private static final int MOST_BYTES = 10_000;

  /** One that has proved who it is, and has not been told so yet. */
  record Client(Wire wire, User user, Map<String, String> parameters) {}

  /** Returns nothing if the client is turned away, or only came to cancel a query. */
  Optional<Client> run(Socket plain, LongConsumer cancel) throws IOException {
    // Without a buffer, nothing that was sent in the clear can pass for part of the encrypted
    // stream.
    Socket socket = plain;
    Wire wire = new Wire(socket.getInputStream(), socket.getOutputStream());
    Map<String, String> parameters = new LinkedHashMap<>();
    try {
      Message first = wire.readFirst(MOST_BYTES);
      int code = first.int32();
      for (int asked = 0; asked < 2 && (code == ASKS_FOR_TLS || code == ASKS_FOR_GSS); asked++) {
        boolean encrypts = code == ASKS_FOR_TLS && tls.isPresent() && socket == plain;
        wire.character(encrypts ? 'S' : 'N').flush();
        if (encrypts) {
          socket =
              tls.orElseThrow().getSocketFactory().createSocket(plain, null, /* autoClose= */ true);
          wire = new Wire(socket.getInputStream(), socket.getOutputStream());
        }
        first = wire.readFirst(MOST_BYTES);
        code = first.int32();
      }
      if (code == CANCEL) {
        cancel.accept(((long) first.int32() << 32) | Integer.toUnsignedLong(first.int32()));
        return Optional.empty();
      }
      wire = new Wire(new BufferedInputStream(socket.getInputStream()), socket.getOutputStream());
      readParameters(first, code, wire, parameters);
      if (tls.isPresent() && socket == plain) {
        throw SqlState.NOT_AUTHORIZED.error(
            "This server takes only connections with TLS. Set sslmode=require.");
      }
      User user = authenticate(wire, parameters.getOrDefault("user", ""), plain.getInetAddress());
      if (!parameters
          .getOrDefault("database", VirtualTable.DATABASE)
          .equals(VirtualTable.DATABASE)) {
        throw SqlState.UNKNOWN_DATABASE.error(
            "The only database is '%s'.".formatted(VirtualTable.DATABASE));
      }
      return Optional.of(new Client(wire, user, parameters));
    } catch (UserError e) {
      Failure failure = Failure.of(e, Optional.empty());
      monitor.turnedAway(
          "postgres",
          users.find(parameters.getOrDefault("user", "")),
          plain.getInetAddress(),
          failure);
      wire.error(failure, /* fatal= */ true);
      return Optional.empty();
    }
  }

  private static void readParameters(
      Message startup, int version, Wire wire, Map<String, String> parameters) {
    if (version >>> 16 != VERSION >>> 16) {
      throw SqlState.NOT_SUPPORTED.error("The server speaks version 3 of PostgreSQL's protocol.");
    }
    for (String name = startup.string(); !name.isEmpty(); name = startup.string()) {
      parameters.put(name, startup.string());
    }
    List<String> extensions =
        parameters.keySet().stream().filter(name -> name.startsWith("_pq_.")).toList();
    if (version != VERSION || !extensions.isEmpty()) {
      wire.start('v').int32(VERSION).int32(extensions.size());
      extensions.forEach(wire::string);
      wire.end();
    }
  }

  private User authenticate(Wire wire, String name, InetAddress from) {
    wire.start('R').int32(10).string(Scram.MECHANISM).string("").end();
    Message first = reply(wire);
    if (!first.string().equals(Scram.MECHANISM)) {
      throw SqlState.NOT_AUTHORIZED.error("The server takes only " + Scram.MECHANISM + ".");
    }
    Scram scram = users.scram(name, first.value().map(Message::text).orElse(""), from);
    wire.start('R').int32(11).bytes(scram.challenge().getBytes(StandardCharsets.UTF_8)).end();
    Scram.Success success = scram.finish(Message.text(reply(wire).body()));
    wire.start('R').int32(12).bytes(success.message().getBytes(StandardCharsets.UTF_8)).end();
    return success.user();
  }

  private static Message reply(Wire wire) {
    wire.flush();
    Message reply = wire.read(MOST_BYTES);
    if (reply.type() != 'p') {
      throw SqlState.PROTOCOL_VIOLATION.error("The client has to log in first.");
    }
    return reply;
  }
}
