package dev.cairn.answer;

/**
 * Says why a table cannot serve a query, in words that follow "not used,". {@link TableSelector}
 * catches it.
 */
public final class TableRejected extends RuntimeException {
  private static final long serialVersionUID = 1;

  public TableRejected(String why) {
    super(why, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
