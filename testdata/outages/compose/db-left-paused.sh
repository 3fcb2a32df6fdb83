# truth: A backup script paused the database's container and never unpaused it
# subject: _db_|^db$|postgres
# cause: paused|frozen
# chain: NOT_ANSWERING books_db_1 > SERVICE_ERRORS books_app_1 > SITE_DOWN books.example
# works: page http://books.example/ visits

. /opt/guardian/stack.sh
stack books
db; redis; app; proxy; up; gives 200
docker pause books_db_1
answers 500 "$url" -m 6; code "$url" -m 6
