import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Provider;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.jce.provider.BouncyCastleProvider;

/**
 * Seals or opens a message of up to 1 MiB with Bouncy Castle's LEA-256-GCM, from standard input to
 * standard output:
 *
 * <pre>LeaGcm seal|open KEY_FILE ASSOCIATED_TEXT</pre>
 *
 * A sealed message is a random IV, the ciphertext and the tag, as in gcm.c.
 */
public final class LeaGcm {
    private static final int KEY_SIZE = 32, IV_SIZE = 12, TAG_SIZE = 16, LONGEST = 1 << 20;
    private static final Provider BOUNCY_CASTLE = new BouncyCastleProvider();
    private static final SecureRandom RANDOM = new SecureRandom();

    /** Encrypts {@code plain} under a new random IV, and returns the sealed message. */
    public static byte[] seal(byte[] key, byte[] plain, byte[] aad) throws GeneralSecurityException {
        require(plain.length <= LONGEST, "the message is over 1 MiB");
        byte[] iv = new byte[IV_SIZE];
        RANDOM.nextBytes(iv);
        byte[] sealed = Arrays.copyOf(iv, IV_SIZE + plain.length + TAG_SIZE);
        start(Cipher.ENCRYPT_MODE, key, iv, aad).doFinal(plain, 0, plain.length, sealed, IV_SIZE);
        return sealed;
    }

    /** Returns the plaintext of a sealed message, or throws AEADBadTagException for a wrong tag. */
    public static byte[] open(byte[] key, byte[] sealed, byte[] aad) throws GeneralSecurityException {
        require(sealed.length >= IV_SIZE + TAG_SIZE, "too short for a sealed message");
        require(sealed.length <= IV_SIZE + LONGEST + TAG_SIZE, "the message is over 1 MiB");
        Cipher cipher = start(Cipher.DECRYPT_MODE, key, Arrays.copyOf(sealed, IV_SIZE), aad);
        return cipher.doFinal(sealed, IV_SIZE, sealed.length - IV_SIZE);
    }

    private static Cipher start(int mode, byte[] key, byte[] iv, byte[] aad)
            throws GeneralSecurityException {
        require(key.length == KEY_SIZE, "a key must hold 32 raw bytes");
        Cipher cipher = Cipher.getInstance("LEA/GCM/NoPadding", BOUNCY_CASTLE);
        cipher.init(mode, new SecretKeySpec(key, "LEA"), new GCMParameterSpec(8 * TAG_SIZE, iv));
        cipher.updateAAD(aad);
        return cipher;
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }

    public static void main(String[] args) {
        try {
            require(args.length == 3 && args[0].matches("seal|open"),
                    "usage: LeaGcm seal|open KEY_FILE ASSOCIATED_TEXT");
            // Java puts U+FFFD in place of any byte of an argument that the locale can't decode.
            require(args[2].indexOf('\uFFFD') < 0, "the associated text needs a UTF-8 locale");
            byte[] key = Files.readAllBytes(Path.of(args[1]));
            byte[] input = System.in.readAllBytes();
            byte[] aad = args[2].getBytes(StandardCharsets.UTF_8);
            byte[] output = args[0].equals("seal") ? seal(key, input, aad) : open(key, input, aad);
            new FileOutputStream(FileDescriptor.out).write(output); // System.out hides write errors
        } catch (GeneralSecurityException | IOException | IllegalArgumentException error) {
            System.err.println(error instanceof AEADBadTagException ? "not authentic" : error);
            System.exit(1);
        }
    }
}
