package mongodb_test

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccMongoDBURL_logsIn(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db := server.database()
	const user, password = "jo@example.com", acctest.Password + " @/?#,+:"
	server.run(db, `{"createUser": %q, "pwd": %q, "roles": []}`, user, password)

	opened, err := suite.Open(t, "datatier_mongodb_url",
		fmt.Sprintf(`{"username": %q, "password": %q, "database": %q}`, user, password, db))
	acctest.Must(t, err)
	application := rawAt(t, opened.String("url"))
	users := application.documents(application.run(db, `{"connectionStatus": 1}`), "authInfo", "authenticatedUsers")
	application.named(users, "user", user).has(db)
}
