package pgwire

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xdg-go/scram"
)

// PostgreSQL's own defaults.
const (
	scramIterations = 4096
	saltSize        = 16
)

// A Verifier checks a password, and cannot be used in its place. Its text is what
// PostgreSQL keeps in pg_authid.
type Verifier struct{ stored scram.StoredCredentials }

// NewVerifier hashes a password with a new salt.
func NewVerifier(password string) (Verifier, error) {
	if password == "" {
		return Verifier{}, errors.New("the password is empty")
	}
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil {
		// Clients use a password as it is when SASLprep refuses it.
		if client, err = scram.SHA256.NewClientUnprepped("", password, ""); err != nil {
			return Verifier{}, err
		}
	}
	salt := make([]byte, saltSize)
	_, _ = rand.Read(salt) // It never fails.
	stored, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: scramIterations})
	return Verifier{stored}, err
}

var verifierForm = regexp.MustCompile(`^SCRAM-SHA-256\$([1-9]\d{0,7}):([^$:]+)\$([^$:]+):([^$:]+)$`)

// ParseVerifier reads what String wrote. Its error never repeats the text, which may be a password.
func ParseVerifier(text string) (Verifier, error) {
	malformed := errors.New("it is not a SCRAM-SHA-256 hash")
	match := verifierForm.FindStringSubmatch(text)
	if match == nil {
		return Verifier{}, malformed
	}
	var parts [3][]byte
	for i := range parts {
		var err error
		if parts[i], err = base64.StdEncoding.DecodeString(match[i+2]); err != nil || i > 0 && len(parts[i]) != sha256.Size {
			return Verifier{}, malformed
		}
	}
	iterations, _ := strconv.Atoi(match[1]) // The pattern has checked it.
	factors := scram.KeyFactors{Salt: string(parts[0]), Iters: iterations}
	return Verifier{scram.StoredCredentials{KeyFactors: factors, StoredKey: parts[1], ServerKey: parts[2]}}, nil
}

func (v Verifier) String() string {
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", v.stored.Iters, encode([]byte(v.stored.Salt)), encode(v.stored.StoredKey), encode(v.stored.ServerKey))
}

// decoy matches no password, and makes a user that does not exist look like one that does.
func decoy(secret, user string) Verifier {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(user))
	factors := scram.KeyFactors{Salt: string(mac.Sum(nil)[:saltSize]), Iters: scramIterations}
	return Verifier{scram.StoredCredentials{KeyFactors: factors, StoredKey: make([]byte, sha256.Size), ServerKey: make([]byte, sha256.Size)}}
}
