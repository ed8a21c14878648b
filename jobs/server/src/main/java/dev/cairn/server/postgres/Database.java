package dev.cairn.server.postgres;

import dev.cairn.server.auth.User;
import dev.cairn.server.engine.Engine;
import dev.cairn.server.engine.Table;
import dev.cairn.server.live.Request;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.Statement;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;

/** What answers the queries that come over the protocol. */
public interface Database {
  String EXPLAIN_COLUMN = "QUERY PLAN";

  ZoneId zone();

  /** Starts a request, with the client's time limit if that is shorter than the server's. */
  Request request(User user, Duration limit);

  Table query(Statement statement, List<Expr> parameters, Request request);

  Table explain(Statement statement, List<Expr> parameters, Request request);

  /** {@code given} has the types that the client has declared for the first parameters. */
  Engine.Description describe(Statement statement, List<Optional<DataType>> given, Request request);
}
