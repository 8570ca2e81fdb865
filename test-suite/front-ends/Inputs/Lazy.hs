-- Laziness, type classes, deep recursion, unboxed numbers of each kind, exceptions and threads.
{-# LANGUAGE BangPatterns #-}
module Main (main) where

import Control.Concurrent
import Control.Exception
import Control.Monad
import Data.Bits
import Data.Char (isDigit)
import Data.IORef
import Data.List (foldl', sortOn)
import Data.Word

data Tree k v = Leaf | Node (Tree k v) !k v (Tree k v)

insertWith :: Ord k => (v -> v -> v) -> k -> v -> Tree k v -> Tree k v
insertWith _ key value Leaf = Node Leaf key value Leaf
insertWith join' key value (Node left k v right) = case compare key k of
  LT -> Node (insertWith join' key value left) k v right
  GT -> Node left k v (insertWith join' key value right)
  EQ -> Node left k (join' value v) right

entries :: Tree k v -> [(k, v)]
entries Leaf = []
entries (Node left k v right) = entries left ++ (k, v) : entries right

newtype Parser a = Parser {parse :: String -> Maybe (a, String)}

instance Functor Parser where fmap = liftM

instance Applicative Parser where
  pure value = Parser (\text -> Just (value, text))
  (<*>) = ap

instance Monad Parser where
  first >>= next = Parser (parse first >=> \(value, rest) -> parse (next value) rest)

orElse :: Parser a -> Parser a -> Parser a
orElse a b = Parser (\text -> parse a text `mplus` parse b text)

symbol :: Char -> Parser ()
symbol wanted = Parser (\text -> case text of c : rest | c == wanted -> Just ((), rest); _ -> Nothing)

chain :: Parser a -> [(Char, a -> a -> a)] -> Parser a
chain operand operators = operand >>= go
  where go left = foldr orElse (pure left) [symbol c >> operand >>= go . f left | (c, f) <- operators]

expression :: Parser Integer
expression = chain (chain atom [('*', (*)), ('/', div)]) [('+', (+)), ('-', (-))]
  where
    atom = (symbol '(' *> expression <* symbol ')') `orElse` Parser number
    number text = case span isDigit text of
      ([], _) -> Nothing
      (digits, rest) -> Just (read digits, rest)

primes :: [Int]
primes = 2 : filter (\n -> all ((/= 0) . rem n) (takeWhile (\p -> p * p <= n) primes)) [3, 5 ..]

-- More arguments than there are registers for.
orbit :: Int -> Double -> Double -> Float -> Word64 -> Word8 -> Int -> Int -> Int -> (Double, Float, Word64, Int)
orbit 0 !x !v !f !w !b !p !q !r = (x + v, f, w + fromIntegral b, p + q + r)
orbit n x v f w b p q r = orbit (n - 1) (x + v / 64) (v - x / 64) (sqrt (f + 2)) mixed (b * 5 + 1) q r (p + popCount w)
  where mixed = (w `rotateL` 13) `xor` (w * 0x9e3779b97f4a7c15)
{-# NOINLINE orbit #-}

isEven, isOdd :: Int -> Bool
isEven n = n == 0 || isOdd (n - 1)
isOdd n = n /= 0 && isEven (n - 1)

newtype Refused = Refused Int deriving (Show)

instance Exception Refused

main :: IO ()
main = do
  let counts = foldl' (\tree word -> insertWith (+) word (1 :: Int) tree) Leaf (words "a rose is a rose is a rose too")
  print (sortOn (negate . snd) (entries counts))
  mapM_ (print . parse expression) ["2*(3+4)-10/3", "123456789012345*987654321098765+1)", "*"]
  print (primes !! 3000, isEven 3000001, foldr (+) 0 [1 .. 500000 :: Int])
  print (orbit 1000 1 0 0.5 88172645463325252 1 2 3 4)
  try (evaluate (length primes' `div` 0)) >>= either (\e -> print (e :: ArithException)) print
  (throwIO (Refused 7) `finally` putStrLn "cleaned up") `catch` \e -> print (e :: Refused)
  total <- newIORef (0 :: Int)
  done <- newEmptyMVar
  forM_ [1 .. 4] $ \n -> forkIO $ do
    forM_ [1 .. 1000] (\k -> atomicModifyIORef' total (\sum' -> (sum' + n * k, ())) >> yield)
    putMVar done ()
  replicateM_ 4 (takeMVar done)
  readIORef total >>= print
  where primes' = take 5 primes
