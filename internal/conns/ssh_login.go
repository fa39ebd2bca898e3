package conns

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// SSHConfig names a bastion. Without PrivateKey the agent signs, and without
// HostKey the bastion's key must be in KnownHostsFile or ~/.ssh/known_hosts.
type SSHConfig struct {
	Host           string
	Username       string
	PrivateKey     string
	HostKey        string
	KnownHostsFile string
}

// sshLogin proves the bastion's identity and ours.
type sshLogin struct {
	address     string
	config      ssh.ClientConfig
	agentSocket string
}

func newSSHLogin(config SSHConfig, environment Environment) (*sshLogin, error) {
	if config.Host == "" || config.Username == "" {
		return nil, errors.New("host and username are required")
	}
	login := &sshLogin{address: config.Host, config: ssh.ClientConfig{User: config.Username}}
	if _, _, err := net.SplitHostPort(config.Host); err != nil {
		login.address = net.JoinHostPort(strings.Trim(config.Host, "[]"), "22")
	}

	if config.PrivateKey != "" {
		signer, err := ssh.ParsePrivateKey([]byte(config.PrivateKey))
		if err != nil {
			return nil, client.Errorf(nil, "private_key cannot be read: %v", err).
				WithRemedy(`Give the key's text, as in file("id_ed25519"). For a key with a passphrase, use the SSH agent.`)
		}
		login.config.Auth = []ssh.AuthMethod{ssh.PublicKeys(signer)}
	} else if login.agentSocket = environment["SSH_AUTH_SOCK"]; login.agentSocket == "" {
		return nil, errors.New("there is no private_key, and SSH_AUTH_SOCK names no agent")
	}

	if config.HostKey != "" {
		return login, login.trustKey(config.HostKey)
	}
	return login, login.trustKnownHosts(config.KnownHostsFile)
}

func (l *sshLogin) trustKey(text string) error {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text))
	if err != nil {
		return fmt.Errorf(`host_key is not a public key such as "ssh-ed25519 AAAA...": %w`, err)
	}
	l.config.HostKeyCallback, l.config.HostKeyAlgorithms = ssh.FixedHostKey(key), algorithmsOf(key)
	return nil
}

func (l *sshLogin) trustKnownHosts(path string) error {
	if path == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		path = filepath.Join(home, ".ssh", "known_hosts")
	}
	check, err := knownhosts.New(path)
	if err != nil {
		return client.Errorf(nil, "the bastion's host key cannot be checked: %v", err).
			WithRemedy("Set host_key or known_hosts_file.")
	}
	l.config.HostKeyCallback = check

	// A host has keys of several types and must be asked for one that is on file.
	// Offering a key that cannot match is the only way to learn which those are.
	nobody, err := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	if err != nil {
		return err
	}
	if mismatch, ok := errors.AsType[*knownhosts.KeyError](check(l.address, &net.TCPAddr{}, nobody)); ok {
		for _, known := range mismatch.Want {
			l.config.HostKeyAlgorithms = append(l.config.HostKeyAlgorithms, algorithmsOf(known.Key)...)
		}
	}
	return nil
}

func algorithmsOf(key ssh.PublicKey) []string {
	if key.Type() == ssh.KeyAlgoRSA {
		return []string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256}
	}
	return []string{key.Type()}
}

func (l *sshLogin) handshake(ctx context.Context, conn net.Conn) (*ssh.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, client.RequestTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	config := l.config
	if l.agentSocket != "" {
		socket, err := new(net.Dialer).DialContext(ctx, "unix", l.agentSocket)
		if err != nil {
			_ = conn.Close()
			return nil, client.Errorf(nil, "the SSH agent cannot be reached: %v", err)
		}
		defer socket.Close()
		config.Auth = []ssh.AuthMethod{ssh.PublicKeysCallback(agent.NewClient(socket).Signers)}
	}
	session, channels, requests, err := ssh.NewClientConn(conn, l.address, &config)
	if err != nil {
		return nil, l.failed(err)
	}
	return ssh.NewClient(session, channels, requests), nil
}

// failed keeps a refused key from being taken for a network fault, and so from being retried.
func (l *sshLogin) failed(err error) error {
	if errors.Is(client.ClassifyNetwork(err), client.ErrUnreachable) {
		return client.Errorf(client.ErrUnreachable, "connecting to the bastion %s: %v", l.address, err)
	}
	return client.Errorf(nil, "logging in to the bastion %s: %v", l.address, err).
		WithRemedy("Check the username and key in the ssh block, and that host_key or known_hosts has this bastion's key.")
}
