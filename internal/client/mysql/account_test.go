package mysql

import "testing"

func TestAccountIsBuiltIn(t *testing.T) {
	for account, want := range map[Account]bool{
		UserAccount("mysql.sys", "localhost"): true, UserAccount("mysql", "localhost"): true,
		UserAccount("cloudsqlreplica", "%"): true, RoleAccount("AWS_LOAD_S3_ACCESS"): true,
		UserAccount("mysql", "%"): false, UserAccount("rootless", "%"): false, UserAccount("cloudsqlproxy", "%"): false,
	} {
		if account.IsBuiltIn() != want {
			t.Errorf("%s: got %t", account, !want)
		}
	}
}
