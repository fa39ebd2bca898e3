package mysql

import "testing"

var (
	noTLS       = TLSRequirement{Kind: TLSNone}
	anyTLS      = TLSRequirement{Kind: TLSAny}
	certificate = TLSRequirement{Kind: TLSX509}
	cipher      = TLSRequirement{Kind: TLSSpecified, Cipher: "c"}
	subject     = TLSRequirement{Kind: TLSSpecified, Subject: "/CN=a"}
)

func TestTLSRequirementImplies(t *testing.T) {
	for _, test := range []struct {
		own, other TLSRequirement
		want       bool
	}{
		{noTLS, noTLS, true},
		{anyTLS, noTLS, true},
		{cipher, anyTLS, true},
		{subject, certificate, true},
		{subject, subject, true},
		{noTLS, anyTLS, false},
		{cipher, certificate, false},
		{certificate, subject, false},
		{subject, cipher, false},
		{subject, TLSRequirement{Kind: TLSSpecified, Subject: "/CN=b"}, false},
	} {
		if got := test.own.Implies(test.other); got != test.want {
			t.Errorf("%+v implies %+v: got %t", test.own, test.other, got)
		}
	}
}

func TestUserOpensWith(t *testing.T) {
	locked := UserOptions{Locked: true}
	for name, test := range map[string]struct {
		user    User
		options UserOptions
		want    bool
	}{
		"unlocked":              {User{Plugin: pluginNative, UserOptions: locked}, UserOptions{}, true},
		"no more certificate":   {User{Plugin: pluginNative, UserOptions: UserOptions{TLS: subject}}, UserOptions{TLS: cipher}, true},
		"a certificate instead": {User{Plugin: pluginNative, UserOptions: locked}, UserOptions{TLS: certificate}, false},
		"it has a password":     {User{Plugin: pluginNative, AuthString: "*AB", UserOptions: locked}, UserOptions{}, false},
		"its plugin needs none": {User{Plugin: "auth_socket", UserOptions: locked}, UserOptions{}, false},
		"it was open already":   {User{Plugin: pluginNative}, UserOptions{TLS: anyTLS}, false},
	} {
		if got := test.user.opensWith(test.options); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
