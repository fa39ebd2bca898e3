package nats

import (
	"fmt"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
)

// Operator is the trust chain of a server that takes credentials files.
type Operator struct {
	// Config makes a server trust the operator.
	Config string
	// Credentials are those of a user whose account has JetStream.
	Credentials string
}

// NewOperator makes an operator, a system account, an account with JetStream and its user.
func NewOperator() (Operator, error) {
	var chain keyChain
	operator, operatorID := chain.key(nkeys.CreateOperator)
	_, systemID := chain.key(nkeys.CreateAccount)
	account, accountID := chain.key(nkeys.CreateAccount)
	user, userID := chain.key(nkeys.CreateUser)
	if chain.err != nil {
		return Operator{}, chain.err
	}

	accountClaims := jwt.NewAccountClaims(accountID)
	accountClaims.Limits.JetStreamLimits = jwt.JetStreamLimits{
		MemoryStorage: jwt.NoLimit, DiskStorage: jwt.NoLimit, Streams: jwt.NoLimit, Consumer: jwt.NoLimit,
	}
	config := fmt.Sprintf("operator: %q\nsystem_account: %[2]s\nresolver: MEMORY\nresolver_preload { "+
		"%[2]s: %[3]q, %[4]s: %[5]q }",
		chain.sign(jwt.NewOperatorClaims(operatorID), operator),
		systemID, chain.sign(jwt.NewAccountClaims(systemID), operator),
		accountID, chain.sign(accountClaims, operator))
	userToken := chain.sign(jwt.NewUserClaims(userID), account)
	if chain.err != nil {
		return Operator{}, chain.err
	}
	seed, err := user.Seed()
	if err != nil {
		return Operator{}, err
	}
	credentials, err := jwt.FormatUserConfig(userToken, seed)
	return Operator{Config: config, Credentials: string(credentials)}, err
}

// keyChain keeps the first error of a run of steps.
type keyChain struct{ err error }

func (c *keyChain) key(create func() (nkeys.KeyPair, error)) (pair nkeys.KeyPair, public string) {
	if c.err == nil {
		pair, c.err = create()
	}
	if c.err == nil {
		public, c.err = pair.PublicKey()
	}
	return pair, public
}

func (c *keyChain) sign(claims jwt.Claims, signer nkeys.KeyPair) (token string) {
	if c.err == nil {
		token, c.err = claims.Encode(signer)
	}
	return token
}
