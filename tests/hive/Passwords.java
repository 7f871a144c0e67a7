import javax.security.sasl.AuthenticationException;
import org.apache.hive.service.auth.PasswdAuthenticationProvider;

/** Lets a test's server know one password. */
public class Passwords implements PasswdAuthenticationProvider {
  public void Authenticate(String user, String password) throws AuthenticationException {
    if (!password.equals("s3;cr@t")) throw new AuthenticationException("wrong: " + password);
  }
}
