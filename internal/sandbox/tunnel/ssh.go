package tunnel

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// Key is an SSH key pair.
type Key struct {
	// Private is in PEM, and Public as in authorized_keys.
	Private, Public string
	signer          ssh.Signer
}

// NewKey makes a key pair.
func NewKey() (Key, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return Key{}, err
	}
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		return Key{}, err
	}
	signer, err := ssh.NewSignerFromKey(private)
	if err != nil {
		return Key{}, err
	}
	public := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
	return Key{Private: string(pem.EncodeToMemory(block)), Public: public, signer: signer}, nil
}

// Access is what it takes to use a bastion.
type Access struct {
	Host, Username   string
	HostKey, UserKey Key
}

func newAccess(username string) (Access, error) {
	hostKey, hostErr := NewKey()
	userKey, userErr := NewKey()
	return Access{Username: username, HostKey: hostKey, UserKey: userKey}, errors.Join(hostErr, userErr)
}

// Block is the ssh block of a server that is reached this way.
func (a Access) Block() string {
	return fmt.Sprintf("ssh {\n host = %q\n username = %q\n private_key = %q\n host_key = %q\n}\n",
		a.Host, a.Username, a.UserKey.Private, a.HostKey.Public)
}

// Bastion is an SSH server that only forwards connections.
type Bastion struct {
	endpoint
	Access
}

// StartBastion starts a bastion.
func StartBastion(box *sandbox.Sandbox, routes Routes) (*Bastion, error) {
	access, err := newAccess("tunnel")
	if err != nil {
		return nil, err
	}
	bastion := &Bastion{Access: access}
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(key.Marshal(), access.UserKey.signer.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(access.HostKey.signer)

	err = bastion.listen(box, routes, func(conn net.Conn) {
		_, channels, requests, err := ssh.NewServerConn(conn, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for channel := range channels {
			go bastion.forward(channel)
		}
	})
	bastion.Host = bastion.Address
	return bastion, err
}

func (b *Bastion) forward(request ssh.NewChannel) {
	var destination struct {
		Host       string
		Port       uint32
		Origin     string
		OriginPort uint32
	}
	if err := ssh.Unmarshal(request.ExtraData(), &destination); err != nil {
		_ = request.Reject(ssh.UnknownChannelType, "only direct-tcpip is served")
		return
	}
	server, err := b.dial(destination.Host, int(destination.Port))
	if err != nil {
		_ = request.Reject(ssh.ConnectionFailed, err.Error())
		return
	}
	defer server.Close()
	if channel, requests, err := request.Accept(); err == nil {
		go ssh.DiscardRequests(requests)
		splice(channel, server)
	}
}
