// Seals or opens a message of up to 1 MiB with LEA-256-GCM, from standard input to standard output:
//
//	gcm seal|open KEY_FILE ASSOCIATED_TEXT
//
// A sealed message is a random IV, the ciphertext and the tag, as in gcm.c.
package main

/*
#cgo pkg-config: libcrypto
#include <openssl/evp.h>
#include <openssl/provider.h>

// Loads the provider. The 1 keeps the automatic load of OpenSSL's default provider.
static EVP_CIPHER *fetch_lea(void)
{
    return OSSL_PROVIDER_try_load(NULL, "lea", 1) ? EVP_CIPHER_fetch(NULL, "LEA-256-GCM", NULL) : NULL;
}

// Encrypts `text` in place and writes `tag`, or decrypts it and checks `tag`. Returns 1 on success.
static int run_gcm(const EVP_CIPHER *cipher, int encrypt, const void *key, const void *iv,
                   const void *aad, int aad_size, void *text, int size, void *tag)
{
    EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();
    int written;
    int ok = ctx != NULL && EVP_CipherInit_ex2(ctx, cipher, key, iv, encrypt, NULL)
        && EVP_CipherUpdate(ctx, NULL, &written, aad, aad_size)
        && EVP_CipherUpdate(ctx, text, &written, text, size)
        && (encrypt || EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_SET_TAG, 16, tag) > 0)
        && EVP_CipherFinal_ex(ctx, text, &written)
        && (!encrypt || EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_GET_TAG, 16, tag) > 0);

    if (!ok)
        OPENSSL_cleanse(text, size);
    EVP_CIPHER_CTX_free(ctx);
    return ok;
}
*/
import "C"

import (
	"crypto/rand"
	"errors"
	"io"
	"log"
	"os"
	"unsafe"
)

const keySize, ivSize, tagSize, longest = 32, 12, 16, 1 << 20

// The cipher is fetched once. All goroutines may share it.
var cipher = C.fetch_lea()

func pointer(data []byte) unsafe.Pointer {
	if len(data) == 0 {
		return nil
	}
	return unsafe.Pointer(&data[0])
}

// run encrypts or decrypts in place. The message is an IV, the text and a tag.
func run(encrypt C.int, key, message, aad []byte) error {
	size := len(message) - ivSize - tagSize
	switch {
	case cipher == nil:
		return errors.New("can't load the LEA provider")
	case len(key) != keySize:
		return errors.New("a key must hold 32 raw bytes")
	case size < 0:
		return errors.New("too short for a sealed message")
	case size > longest || len(aad) > longest:
		return errors.New("the message or its associated text is over 1 MiB")
	}
	if C.run_gcm(cipher, encrypt, pointer(key), pointer(message), pointer(aad), C.int(len(aad)),
		pointer(message[ivSize:]), C.int(size), pointer(message[ivSize+size:])) == 1 {
		return nil
	}
	if encrypt == 1 {
		return errors.New("OpenSSL failed to encrypt")
	}
	return errors.New("not authentic")
}

// Seal encrypts plain under a new random IV, and returns the sealed message.
func Seal(key, plain, aad []byte) ([]byte, error) {
	message := make([]byte, ivSize+len(plain)+tagSize)
	if _, err := rand.Read(message[:ivSize]); err != nil {
		return nil, err
	}
	copy(message[ivSize:], plain)
	if err := run(1, key, message, aad); err != nil {
		return nil, err
	}
	return message, nil
}

// Open returns the plaintext of a sealed message, but only if its tag is right.
func Open(key, sealed, aad []byte) ([]byte, error) {
	message := append([]byte(nil), sealed...)
	if err := run(0, key, message, aad); err != nil {
		return nil, err
	}
	return message[ivSize : len(message)-tagSize], nil
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	log.SetFlags(0)
	actions := map[string]func(key, input, aad []byte) ([]byte, error){"seal": Seal, "open": Open}
	if len(os.Args) != 4 || actions[os.Args[1]] == nil {
		log.Fatal("usage: gcm seal|open KEY_FILE ASSOCIATED_TEXT")
	}
	key, input := must(os.ReadFile(os.Args[2])), must(io.ReadAll(os.Stdin))
	must(os.Stdout.Write(must(actions[os.Args[1]](key, input, []byte(os.Args[3])))))
}
