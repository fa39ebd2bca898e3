package sandbox

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"time"
)

// Certificate is a certificate and its private key, in PEM.
type Certificate struct {
	PEM, KeyPEM string
}

// Authority is a throw-away certificate authority.
type Authority struct {
	// PEM is the certificate to trust.
	PEM string

	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// NewAuthority makes an authority that nothing trusts yet.
func NewAuthority() (*Authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := certificateTemplate("Sandbox authority")
	template.IsCA, template.BasicConstraintsValid, template.KeyUsage = true, true, x509.KeyUsageCertSign
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	return &Authority{PEM: encodePEM("CERTIFICATE", der), certificate: certificate, key: key}, err
}

// Issue makes a certificate that is good for a client of that name and for a server on loopback.
func (a *Authority) Issue(commonName string) (Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Certificate{}, err
	}
	template := certificateTemplate(commonName)
	template.KeyUsage = x509.KeyUsageDigitalSignature
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
	template.DNSNames, template.IPAddresses = []string{"localhost"}, []net.IP{net.ParseIP(Host)}
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, &key.PublicKey, a.key)
	if err != nil {
		return Certificate{}, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	return Certificate{PEM: encodePEM("CERTIFICATE", der), KeyPEM: encodePEM("PRIVATE KEY", keyDER)}, err
}

// ServerFiles are the paths of what a server needs for TLS.
type ServerFiles struct {
	Authority, Certificate, Key string
}

// WriteServerFiles issues a server's certificate and writes it into dir.
func (a *Authority) WriteServerFiles(dir string) (ServerFiles, error) {
	files := ServerFiles{
		Authority:   filepath.Join(dir, "ca.crt"),
		Certificate: filepath.Join(dir, "server.crt"),
		Key:         filepath.Join(dir, "server.key"),
	}
	issued, err := a.Issue("localhost")
	if err != nil {
		return files, err
	}
	contents := map[string]string{files.Authority: a.PEM, files.Certificate: issued.PEM, files.Key: issued.KeyPEM}
	for path, content := range contents {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return files, err
		}
	}
	return files, nil
}

// ClientConfig returns the settings of a client that trusts this authority alone.
func (a *Authority) ClientConfig() *tls.Config {
	roots := x509.NewCertPool()
	roots.AddCert(a.certificate)
	return &tls.Config{RootCAs: roots, ServerName: Host}
}

func certificateTemplate(commonName string) *x509.Certificate {
	return &x509.Certificate{
		Subject:   pkix.Name{CommonName: commonName},
		NotBefore: time.Now().Add(-time.Hour),
		NotAfter:  time.Now().AddDate(0, 0, 30),
	}
}

func encodePEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}
