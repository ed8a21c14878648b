package dev.cairn.answer;

/**
 * Says why a table cannot serve a query, in words that follow "not used,". {@link TableSelector}
 * catches it.
 */
public final class Unproved extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Unproved(String why) {
    super(why, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
  }

  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
